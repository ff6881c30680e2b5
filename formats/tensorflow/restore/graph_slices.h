#pragma once

#include <string_view>
#include <unordered_set>
#include <vector>

#include "formats/tensorflow/checkpoint/stored_checkpoint.h"
#include "model/model.h"

namespace modellint {

// The faults of the partitioned variables that a model's VariableDefs describe, one for each at most.
// For Model::Derived.
struct GraphSlices {
  explicit GraphSlices(const Model& model);

  std::vector<CheckpointFault> faults;
  std::unordered_set<std::string_view> faulty_names;  // Of whole variables.
};

}  // namespace modellint
