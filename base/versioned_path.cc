#include "base/versioned_path.h"

#include <vector>

#include <fmt/core.h>

#include "base/text.h"

namespace modellint {

VersionedPath SplitAtVersion(std::string_view path) {
  std::vector<std::string_view> names = Split(path, '/');
  VersionedPath split;
  if (const auto last = std::find_if(names.rbegin(), names.rend(), IsDigits); last != names.rend()) {
    split.version = std::exchange(*last, {});
  }
  for (const std::string_view name : names) {
    if (!name.empty()) split.lineage += fmt::format("/{}", name);
  }
  return split;
}

}  // namespace modellint
