#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "cli/arguments.h"
#include "config/finder.h"
#include "model/discovery.h"

namespace modellint {

// An excluded folder is searched, so that its models can be counted, only if it holds no more entries than this.
inline constexpr size_t kMostEntriesOfExcludedFolder = 500;

// Keeps a search out of the large folders in which every model would be excluded.
class ExcludedFolders {
 public:
  explicit ExcludedFolders(const Arguments& arguments);

  // For DiscoveryOptions::narrow. What is left are the folders with a config or a repository of their own, in which the
  // exclusion does not hold.
  std::optional<std::vector<std::string>> Narrow(const std::string& folder);

 private:
  bool ExcludesAllIn(const std::string& folder);

  ConfigFinder finder_;
  bool has_config_;
};

// Searches them after all, for a run that has found no other model.
bool NarrowedFoldersHoldModel(const Discovery& targets);

}  // namespace modellint
