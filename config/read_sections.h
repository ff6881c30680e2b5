#pragma once

#include <string>

#include "config/config.h"
#include "config/values.h"

// As in config/values.h, a mistake throws.
namespace modellint {

// Reads one file, apart from `version`, `extends`, `locked` and `custom`. `known` has the rules that it may name.
ConfigFile ReadSections(const Record& top, const std::string& file, const Settings& known);

}  // namespace modellint
