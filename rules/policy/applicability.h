#pragma once

#include "engine/reporter.h"
#include "model/model.h"

namespace modellint {

enum class PolicyNeed { kTensors, kGraph, kSignatures, kDevice, kValues };

// Whether the model has what a policy judges. If not, and a user could think that it has, the summary says so.
bool CanApplyPolicy(const Model& model, PolicyNeed need, Reporter& out);

}  // namespace modellint
