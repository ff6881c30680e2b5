#pragma once

#include <optional>
#include <string>

#include "formats/tensorflow/checkpoint/stored_checkpoint.h"

namespace modellint {

// The tensors of the model at `path`, listed as those of a checkpoint, if it is of another format than TensorFlow's.
// What keeps them from being read becomes its file faults.
std::optional<StoredCheckpoint> ListOtherWeights(const Tree& tree, const std::string& path, ReadDepth depth);

}  // namespace modellint
