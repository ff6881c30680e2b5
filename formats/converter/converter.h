#pragma once

#include <string_view>

#include "model/format.h"

namespace modellint {

inline constexpr std::string_view kConverterCommandKind = "converter_command";

// Shell scripts and flagfiles that call the TFLite converter. Its flags as a message are read as TensorFlow's messages
// are.
extern const Format kConverterFormat;

}  // namespace modellint
