#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/result.h"
#include "base/tree.h"
#include "rules/policy/file_glob.h"

namespace modellint {

// The files whose change can alter what a config reports. All paths are display paths.
struct ConfigInputs {
  // Itself, all that it extends, the locks above it, and their baselines; also missing or broken ones.
  std::vector<std::string> files;
  // A path or prefix that an entry of `conversions`, `restores` or `model-roots` leads to, and the file on which that
  // is reported.
  std::vector<std::pair<std::string, std::string>> links;
  std::vector<FileGlob> required_files;  // Of any of its models.
  std::optional<Error> error;            // Why it does not load.
};

ConfigInputs InputsOf(const Tree& tree, const std::string& config_file);

}  // namespace modellint
