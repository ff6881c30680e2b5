#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/tensorflow/checkpoint/stored_checkpoint.h"
#include "formats/tensorflow/restore/restore_source.h"

namespace modellint {

struct OtherWeights {
  StoredCheckpoint stored;
  std::vector<StoredParameter> parameters{};
};

// The tensors of the model at `path`, listed as those of a checkpoint, if it is of another format than TensorFlow's.
// What keeps them from being read becomes its file faults.
std::optional<OtherWeights> ListOtherWeights(const Tree& tree, const std::string& path, ReadDepth depth);

}  // namespace modellint
