#pragma once

#include "base/result.h"
#include "cli/arguments.h"
#include "cli/git/commit.h"
#include "model/discovery.h"

namespace modellint {

// For `--changed`: the models that the commit can have broken. They are those of its files, those that a config ties to
// them, and those that a changed config governs. They are read from the commit, which must outlive them.
Result<Discovery> DiscoverAffected(Commit& commit, const Arguments& arguments, DiscoveryOptions options);

}  // namespace modellint
