#pragma once

#include <string_view>
#include <vector>

#include "engine/options.h"
#include "rules/policy/file_glob.h"

namespace modellint {

inline constexpr std::string_view kRequiredFilesRule = "policy/required-files";

// The sound globs among options of that rule.
std::vector<FileGlob> RequiredFilesIn(const Options& options);

}  // namespace modellint
