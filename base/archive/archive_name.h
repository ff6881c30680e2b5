#pragma once

#include <string_view>
#include <vector>

namespace modellint {

// `.zip`, `.tar`, `.tar.gz` or `.tgz`, in any letter case.
bool HasArchiveEnding(std::string_view path);

// The beginnings of the path that end in such a name, the shortest first. The whole path may be among them.
std::vector<std::string_view> ArchivesOnPath(std::string_view path);

}  // namespace modellint
