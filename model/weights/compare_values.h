#pragma once

#include "base/result.h"
#include "model/model.h"
#include "model/weights/value_changes.h"

namespace modellint {

// Two tensors of one dtype and shape. `changed` is 0 if all their bits are the same. An error is a clause of its own.
Result<TensorChange> CompareValues(const TensorEntry& before, const TensorEntry& after);

// The model's weights against those of its previous one.
ValueChanges ValueChangesOf(const Model& model);

}  // namespace modellint
