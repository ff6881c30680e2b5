#pragma once

#include <string_view>

#include "model/format.h"

namespace modellint {

// A whole model: a .keras zip or folder, or an .h5 file with a config.
inline constexpr std::string_view kKerasKind = "keras";
// Weights without a config, in one file or in shards.
inline constexpr std::string_view kKerasWeightsKind = "keras_weights";

extern const Format kKerasFormat;

}  // namespace modellint
