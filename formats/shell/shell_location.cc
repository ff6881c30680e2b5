#include "formats/shell/shell_location.h"

#include <cstddef>

#include "base/path.h"
#include "base/text.h"
#include "formats/shell/shell_word.h"

namespace modellint {
namespace {

// For an absolute path of another file system, whose links cannot be asked.
std::string WithoutDots(std::string_view path) {
  std::string plain = "/";
  for (const std::string_view part : Split(path, '/')) {
    if (part == "..") {
      plain = FolderOf(plain);
    } else if (!part.empty() && part != ".") {
      plain = JoinPath(plain, part);
    }
  }
  return plain;
}

}  // namespace

std::optional<std::string> ShellLocation::Follow(std::string_view path) const {
  constexpr size_t kLongestPath = 4096;
  if (path.empty() || path.find(ShellWord::kUnknownPart) != std::string_view::npos || path.starts_with('~') ||
      Contains(path, "://") || (!folder && !path.starts_with('/'))) {
    return std::nullopt;
  }
  const std::string joined = JoinPath(folder.value_or("."), path);
  if (joined.size() > kLongestPath) return std::nullopt;
  if (container == nullptr) return DisplayPath(joined);
  return WithoutDots(joined);
}

std::optional<std::string> ShellLocation::Resolve(std::string_view path) const {
  std::optional<std::string> followed = Follow(path);
  if (!followed || container == nullptr) return followed;
  const ShellContainer::Mount* deepest = nullptr;
  for (const ShellContainer::Mount& mount : container->mounts) {
    if (IsWithin(*followed, mount.inside) && (deepest == nullptr || mount.inside.size() >= deepest->inside.size()))
      deepest = &mount;
  }
  if (deepest == nullptr || !deepest->outside) return std::nullopt;
  return DisplayPath(*deepest->outside + "/" + followed->substr(deepest->inside.size()));
}

}  // namespace modellint
