#pragma once

#include <string>

#include "config/config.h"
#include "config/values.h"

// As in config/values.h, a mistake throws.
namespace modellint {

// Lays one file over `config`, apart from `version`, `extends`, `locked` and `custom`.
void ReadSections(const Record& top, const std::string& file, Config& config);

}  // namespace modellint
