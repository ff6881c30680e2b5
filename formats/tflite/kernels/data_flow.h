#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "formats/tflite/kernels/call.h"
#include "formats/tflite/tflite_model.h"

namespace modellint::kernels {

// Who writes and who reads the tensors of one subgraph. Operators run in the order of their list.
class DataFlow {
 public:
  DataFlow(const TfliteModel& model, size_t subgraph);

  // It gets no memory: it is no input, constant or variable, no operator writes it, and it is not empty.
  bool LacksData(size_t tensor) const;
  // An operator reads it, or it is an output.
  bool IsUsed(size_t tensor) const { return uses_[tensor].is_read; }

  // Whether the operator's inputs have values when it runs.
  void CheckReads(size_t position, std::string_view name, Call& op) const;
  // After the kernel has seen the operator.
  void CheckWrites(size_t position, std::string_view name, Call& op) const;

 private:
  static constexpr size_t kNobody = SIZE_MAX;

  struct Use {
    size_t writer = kNobody;  // The first.
    bool is_given = false;    // It has a value before any operator runs.
    bool is_read = false;
  };

  bool DependsOn(size_t later, size_t earlier) const;

  const TfliteSubgraph& subgraph_;
  std::vector<Use> uses_;
  mutable bool searched_cycle_ = false;  // Once is enough, and keeps the time linear.
};

}  // namespace modellint::kernels
