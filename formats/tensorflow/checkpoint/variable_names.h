#pragma once

#include <string_view>
#include <unordered_map>

#include "formats/tensorflow/checkpoint/checkpoint.h"

namespace modellint {

// Where a key does not tell which variable it is, as `_all_variables/3/.ATTRIBUTES/VARIABLE_VALUE` does not.
std::unordered_map<std::string_view, std::string_view> VariableNamesByKey(const Checkpoint& checkpoint);

}  // namespace modellint
