#pragma once

#include <vector>

#include "base/result.h"
#include "config/config.h"

// Some keys of `target` are options of rules in all but name, so a lock on such a rule reaches them.
namespace modellint {

// Those that hold for the model: each entry of a list, and one value for any other key.
std::vector<const TargetValue*> TargetValuesFor(const Config& config, const GlobTarget& model);

Status RefuseWeakerTarget(const Config& config, const GlobTarget& model);

}  // namespace modellint
