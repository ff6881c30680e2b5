#pragma once

#include <string_view>
#include <vector>

#include "config/config.h"

namespace modellint {

const std::vector<std::string_view>& PresetNames();

// Applies `origin.preset`, which is one of PresetNames(), and gives what that changed.
RuleLayer ApplyPreset(const StatedAt& origin, Settings& settings);

}  // namespace modellint
