#pragma once

#include <string_view>

#include "model/format.h"

namespace modellint {

inline constexpr std::string_view kServerConfigKind = "server_config";
inline constexpr std::string_view kServerCommandKind = "server_command";
inline constexpr std::string_view kTritonConfigKind = "triton_config";

// TensorFlow Serving's own files, the scripts that start it, and Triton's config.pbtxt. A script that also runs the
// converter is loaded as the converter's, and gets the rules of both.
extern const Format kServerFormat;

}  // namespace modellint
