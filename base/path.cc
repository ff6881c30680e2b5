#include "base/path.h"

#include <sys/stat.h>

#include <filesystem>
#include <system_error>

#include "base/disk.h"
#include "base/text.h"

namespace modellint {
namespace {

std::filesystem::path WorkingFolder() {
  std::error_code ignored;
  return std::filesystem::current_path(ignored);
}

}  // namespace

std::string JoinPath(std::string_view folder, std::string_view name) {
  if (folder.empty() || folder == "." || name.starts_with('/')) return std::string(name);
  std::string path(folder);
  if (!path.ends_with('/')) path += '/';
  return path.append(name);
}

std::string FolderOf(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, slash == 0 ? 1 : slash));
}

std::string_view NameOf(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string ExtensionOf(std::string_view path) {
  const std::string_view name = NameOf(path);
  const size_t dot = name.rfind('.');
  return dot == std::string_view::npos ? "" : ToLower(name.substr(dot));
}

bool IsWithin(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || folder == "/" || path[folder.size()] == '/');
}

std::string AbsolutePath(std::string_view path) {
  const std::string whole = JoinPath(path.starts_with('/') ? "" : WorkingFolder().string(), path);
  std::string absolute;
  for (const std::string_view name : Split(whole, '/')) {
    if (name == "..") {
      // `link/..` is the parent of the link's target.
      if (struct stat status{}; lstat(absolute.c_str(), &status) == 0 && S_ISLNK(status.st_mode))
        absolute = Disk().RealPath(absolute);
      absolute.resize(absolute.empty() ? 0 : absolute.rfind('/'));
    } else if (name != "." && !name.empty()) {
      absolute.append("/").append(name);
    }
  }
  return absolute.empty() ? "/" : absolute;
}

std::string DisplayPath(std::string_view path) {
  const std::filesystem::path absolute = AbsolutePath(path);
  const std::filesystem::path base = WorkingFolder();
  std::string relative = absolute.lexically_relative(base).string();
  if (relative.starts_with("../")) {
    // The path may reach the working folder through a link, as a shell's $PWD does.
    std::string real = std::filesystem::path(Disk().RealPath(absolute.string())).lexically_relative(base).string();
    if (!real.empty() && !real.starts_with("..")) return real;
  }
  return relative.empty() ? absolute.string() : relative;
}

}  // namespace modellint
