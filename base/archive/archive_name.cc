#include "base/archive/archive_name.h"

#include <algorithm>
#include <array>
#include <string>

#include "base/text.h"

namespace modellint {

bool HasArchiveEnding(std::string_view path) {
  constexpr auto kEndings = std::to_array<std::string_view>({".tar.gz", ".zip", ".tar", ".tgz"});
  const std::string end = ToLower(path.substr(path.size() - std::min(path.size(), kEndings.front().size())));
  return std::ranges::any_of(kEndings, [&](std::string_view ending) { return end.ends_with(ending); });
}

std::vector<std::string_view> ArchivesOnPath(std::string_view path) {
  std::vector<std::string_view> archives;
  for (size_t end = 0; end < path.size();) {
    end = std::min(path.find('/', end + 1), path.size());
    if (HasArchiveEnding(path.substr(0, end))) archives.push_back(path.substr(0, end));
  }
  return archives;
}

}  // namespace modellint
