#pragma once

#include "base/result.h"
#include "config/config.h"

namespace modellint {

// Gives the config each locked YAML rule as its lock defines it. Fails if a file of the config defines it otherwise.
Status TakeLockedDefinitions(Config& config);

}  // namespace modellint
