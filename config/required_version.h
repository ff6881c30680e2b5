#pragma once

#include <string_view>

#include "config/yaml.h"

namespace modellint {

// Refuses, as config/values.h does, if the value of `required-version` is later than `own`.
void RequireVersion(const YamlNode& required, std::string_view own);

}  // namespace modellint
