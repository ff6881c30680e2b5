#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "formats/tflite/kernels/data_flow.h"
#include "formats/tflite/kernels/kernel_table.h"
#include "formats/tflite/kernels/objections.h"
#include "formats/tflite/kernels/resources.h"

namespace modellint::kernels {

// Runs the main subgraph and every signature on types and shapes. Shapes start from the inputs and the constants: the
// kernels work out all others anew, so those that the file records do not count.
class Simulation {
 public:
  // `batch` replaces a first size that the inputs leave free.
  Simulation(const TfliteModel& model, bool micro, std::optional<int64_t> batch = std::nullopt);

  // Only once.
  Objections Run();
  // After a run with `batch`: whether the shapes agreed with those that the file records.
  bool fits_records() const { return fits_records_; }

 private:
  struct Frame {
    size_t subgraph;
    std::vector<Operand> tensors;
    bool in_branch = false;
    bool is_dynamic = false;  // Some shape is known only at run time, which puts off the checks of later operators.
    bool has_failed = false;
  };
  struct Results {
    std::vector<Operand> outputs;  // Empty if the subgraph was not followed.
    bool is_dynamic = true;
  };

  Frame NewFrame(size_t subgraph) const;
  void RunEntry(size_t subgraph);
  Results RunFrame(Frame frame);
  void RunOperator(Frame& frame, size_t position);
  void NoteOutputs(Frame& frame, const Call& op, bool unpacks, bool has_known_types);
  void Record(Frame& frame, size_t position, const Call& op);
  void CheckOutputs(Frame& frame);
  const DataFlow& FlowOf(size_t subgraph);

  // control_flow.cc has these.
  void FollowCalls(const Frame& frame, std::string_view name, Call& op);
  bool NeedsCallee(Call& op, int32_t callee, size_t inputs, size_t outputs) const;
  Results RunCallee(int32_t callee, const std::vector<Operand>& arguments, bool in_branch);
  void FollowBranches(const Frame& frame, Call& op, size_t first_argument);
  void FollowLoop(const Frame& frame, Call& op);

  const TfliteModel& model_;
  bool micro_;
  std::optional<int64_t> batch_;
  std::vector<const Kernel*> kernels_;  // By operator code; null if the runtime's kernel is not known.
  std::map<size_t, DataFlow> flows_;
  Resources resources_;
  std::vector<size_t> stack_;
  int64_t budget_ = 0;  // Of tensors and operators to visit, since calls can multiply.
  bool fits_records_ = true;
  Objections found_;
  std::set<std::pair<size_t, size_t>> reported_operators_;
  std::set<uint32_t> miscounted_opcodes_;
};

}  // namespace modellint::kernels
