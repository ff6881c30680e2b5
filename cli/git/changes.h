#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "cli/arguments.h"
#include "model/discovery.h"

namespace modellint {

// For `--changed`: the models that these changed files, and the deletions that Git knows of, can have broken. They are
// the files' own models, those that a config ties to them, and those that a changed config governs.
Result<Discovery> DiscoverAffected(std::vector<std::string> changed, const Arguments& arguments,
                                   DiscoveryOptions options);

}  // namespace modellint
