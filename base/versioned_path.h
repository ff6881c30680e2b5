#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

namespace modellint {

// A path, split at its last folder name of digits.
struct VersionedPath {
  std::string lineage;       // The rest, which all versions share.
  std::string_view version;  // Empty if there is none.

  // Higher for a later version.
  std::pair<size_t, std::string_view> Rank() const {
    const std::string_view digits = version.substr(std::min(version.find_first_not_of('0'), version.size()));
    return {version.empty() ? 0 : digits.size() + 1, digits};
  }
};

// The result points into `path`.
VersionedPath SplitAtVersion(std::string_view path);

}  // namespace modellint
