#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "formats/tensorflow/shapes/facts.h"
#include "formats/tensorflow/shapes/frame.h"
#include "formats/tensorflow/shapes/inference.h"
#include "formats/tensorflow/shapes/op_context.h"
#include "formats/tensorflow/shapes/plan.h"

namespace modellint::shapes {

// Infers nodes, following calls into their functions without recursion. The shapes recorded there are never believed.
// A function is inferred once for each list of arguments; past a budget that is linear in the program's size, calls
// give unknown shapes.
//
// On import it enters plain calls alone, and looks at every node of a body. In a run it also enters branches and loops,
// but looks only at what a function needs, and finds fault only with nodes that are certain to run.
class Interpreter {
 public:
  Interpreter(const Program& program, const Plans& plans, Pool& pool, Stage stage, bool compares_records);

  // Fills in the outputs of a node that `frame` has loaded. Gives the first failure at it or in a function behind it.
  std::optional<ShapeConflict> Infer(Frame& frame, const Node& node, bool certain);
  // Only the first, since one stale record usually brings others with it.
  const std::optional<ShapeConflict>& stale_record() const { return stale_record_; }

 private:
  struct Invocation {
    const Graph* function = nullptr;
    std::vector<Fact> arguments{};
    bool certain = true;

    bool operator==(const Invocation& other) const = default;
  };
  struct InvocationHash {
    size_t operator()(const Invocation& invocation) const;
  };
  // A function that is being inferred.
  struct Activation {
    Frame frame;
    bool certain = true;
    std::vector<Fact>* results = nullptr;  // Its entry among the known calls.
    size_t next = 0;                       // In the plan's order.
  };

  bool TryInfer(Frame& frame, const Node& node, bool certain);
  void FinishCalls();
  const std::vector<Fact>* Enter(const Graph& function, std::span<const Fact> arguments, bool certain);
  void NoteStale(ShapeConflict conflict);
  void CompareOutputs(Frame& frame, const Node& node);
  void CompareArguments(const Graph& function, std::vector<Fact>& arguments, bool certain);

  const Plans& plans_;
  Pool& pool_;
  Stage stage_;
  bool compares_records_;
  int64_t budget_;
  std::vector<bool> is_active_;   // By graph index.
  std::deque<Activation> stack_;  // A deque, so that a caller stays in place while its callee is added.
  std::unordered_map<Invocation, std::vector<Fact>, InvocationHash> known_calls_;
  std::vector<Fact> unknown_;
  std::optional<ShapeConflict> failure_;
  std::optional<ShapeConflict> stale_record_;
};

}  // namespace modellint::shapes
