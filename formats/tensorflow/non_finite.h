#pragma once

#include <vector>

#include "model/model.h"

namespace modellint {

// Of the checkpoint, which is scanned in the read that verifies it, and then of the constants that a model computes
// with.
std::vector<NonFiniteTensor> FindNonFiniteTensors(const Model& model);

}  // namespace modellint
