#pragma once

#include "config/config.h"

namespace modellint {

// Whether the rule could report less if the option were laid over those that it has.
bool Loosens(const StatedOption& option, const RuleSetting& setting);

// Whether the value is later than the release `than`, as 2.10 is than 2.9.
bool IsLaterRelease(std::string_view release, std::string_view than);

}  // namespace modellint
