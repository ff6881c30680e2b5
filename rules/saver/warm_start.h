#pragma once

#include "engine/settings.h"
#include "model/model.h"

namespace modellint {

// Whether the rules that are on compare something in the model with a checkpoint that its options name.
bool ComparesWarmStart(const Model& model, const Settings& settings);

}  // namespace modellint
