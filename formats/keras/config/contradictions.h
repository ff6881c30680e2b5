#pragma once

#include <string>
#include <string_view>

#include "formats/keras/config/json.h"

namespace modellint {

// What is wrong between the arguments of an object, to follow its name. Empty if nothing is.
std::string FindContradiction(std::string_view class_name, const KerasJson& config, bool is_keras3);

}  // namespace modellint
