#pragma once

#include <string>
#include <vector>

#include "formats/keras/config/json.h"
#include "model/model.h"

namespace modellint {

// Whether the object names a module or function that is no part of a model, and that loading would import or call.
bool IsForeignObject(const KerasJson& object);

// The `security` faults of a config, however broken it otherwise is. Nothing is decoded.
void FindCodeInConfig(const KerasJson& config, const std::string& file, std::vector<RuleFault>& faults);

}  // namespace modellint
