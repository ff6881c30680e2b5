#pragma once

#include <cstddef>
#include <map>

#include "model/model.h"

namespace modellint {

enum class TensorCopy {
  kStoredAgain,
  kSharesBytes,  // It is listed twice, but stored once.
};

// The parameters that have the very bytes of an earlier one, by their positions among TensorChoice::kWeights. Small
// ones and those that repeat one value are left out, since they can be equal by chance. Reads a sample of each tensor
// that has no checksum, and the whole only where those agree.
std::map<size_t, TensorCopy> FindCopies(const Model& model);

}  // namespace modellint
