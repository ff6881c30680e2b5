#pragma once

#include "formats/keras/config/json.h"
#include "formats/keras/config/loader.h"

namespace modellint {

// `compile_config` of a .keras file, or `training_config` of an .h5 file.
void CheckCompileConfig(const KerasJson& config, KerasLoader& loader);

}  // namespace modellint
