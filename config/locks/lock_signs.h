#pragma once

#include <string>

#include "config/sources.h"

namespace modellint {

// Whether the config, or a file that it extends, has something under `locked`. It never fails: only a file of which
// this is true has a say over the configs below it, so only such a file may end their runs by being wrong.
bool MentionsLocks(ConfigSources& sources, const std::string& path);

}  // namespace modellint
