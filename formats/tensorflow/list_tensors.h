#pragma once

#include "model/model.h"

namespace modellint {

// The tensors of the model's own checkpoint, then the constants of its graphs.
void ListTensors(const Model& model, TensorChoice choice, const TensorVisitor& visit);

}  // namespace modellint
