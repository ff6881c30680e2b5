#include "formats/server/paths.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "base/path.h"
#include "base/text.h"

namespace modellint {

std::string_view SchemeOf(std::string_view path) {
  const size_t end = path.find("://");
  if (end == std::string_view::npos || std::isalpha(static_cast<unsigned char>(path[0])) == 0) return "";
  const std::string_view scheme = path.substr(0, end);
  return std::ranges::all_of(scheme, [](unsigned char c) { return std::isalnum(c) != 0 || c == '.'; }) ? scheme : "";
}

std::optional<LocalPath> FindLocalPath(std::string_view served, std::span<const ModelRoot> roots,
                                       const ServerCommand* command) {
  if (served.find(ShellWord::kUnknownPart) != std::string_view::npos) return std::nullopt;
  if (SchemeOf(served) == "file") served.remove_prefix(std::string_view("file://").size());
  const ModelRoot* deepest = nullptr;
  for (const ModelRoot& root : roots) {
    const bool holds = served == root.served || served.starts_with(root.served + "/");
    if (holds && (deepest == nullptr || root.served.size() >= deepest->served.size())) deepest = &root;
  }
  if (deepest != nullptr && !Contains(served, "/.."))
    return LocalPath{DisplayPath(deepest->folder + "/" + std::string(served.substr(deepest->served.size()))), true};
  // Outside a container, an absolute path is one of the machine that serves.
  if (command == nullptr || (command->location.container == nullptr && served.starts_with('/'))) return std::nullopt;
  const std::optional<std::string> path = command->location.Resolve(served);
  return path ? std::optional(LocalPath{*path}) : std::nullopt;
}

std::optional<std::string> FindFileOfFlag(const Tree& tree, const ServerCommand& command, std::string_view flag,
                                          std::span<const ModelRoot> roots, const ReachTest& may_reach) {
  const ShellWord* value = command.arguments.Text(flag);
  if (value == nullptr) return std::nullopt;
  const auto is_there = [&](const std::string& path) { return may_reach(path) && tree.IsFile(path); };
  // A file can be mounted into a root.
  const std::optional<LocalPath> own = FindLocalPath(value->text(), {}, &command);
  if (own && is_there(own->path)) return own->path;
  const std::optional<LocalPath> mapped = FindLocalPath(value->text(), roots, nullptr);
  if (mapped && is_there(mapped->path)) return mapped->path;
  const std::string_view name = NameOf(value->text());
  if ((own && may_reach(own->path)) || !SchemeOf(value->text()).empty() ||
      name.find(ShellWord::kUnknownPart) != std::string_view::npos) {
    return std::nullopt;
  }
  std::string beside = JoinPath(FolderOf(command.place.file), name);
  return is_there(beside) ? std::optional(std::move(beside)) : std::nullopt;
}

ReachTest InsideTestOf(const Model& model) {
  return [&model](const std::string& path) { return !model.IsOutside(path); };
}

std::vector<std::string> FilesNear(const Tree& tree, const std::string& path, const ReachTest& may_reach,
                                   const std::function<bool(const Folder&, const FolderEntry&)>& is_wanted) {
  constexpr int kLevels = 3;
  constexpr size_t kMostFoldersOfLevel = 32;
  constexpr size_t kMostFiles = 200;
  std::vector<std::string> files;
  std::set<std::string> seen;
  std::string top = FolderOf(path);
  for (int level = 0; level < kLevels && may_reach(top); ++level, top = DisplayPath(JoinPath(top, ".."))) {
    std::vector<std::string> folders = {top};
    for (size_t i = 0; i < folders.size(); ++i) {
      if (!seen.insert(folders[i]).second) continue;
      const Folder folder(tree, folders[i]);
      for (const FolderEntry& entry : folder.entries()) {
        if (entry.name.starts_with('.')) continue;
        const bool is_entered = i == 0 && entry.type == EntryType::kFolder && folders.size() < kMostFoldersOfLevel;
        if ((!is_entered && !is_wanted(folder, entry)) || !may_reach(folder.PathOf(entry.name))) continue;
        (is_entered ? folders : files).push_back(folder.PathOf(entry.name));
        if (files.size() == kMostFiles) return files;
      }
    }
  }
  return files;
}

std::vector<std::string> ScriptsNear(const Tree& tree, const std::string& path, const ReachTest& may_reach) {
  return FilesNear(tree, path, may_reach, [](const Folder&, const FolderEntry& entry) {
    return entry.type == EntryType::kFile && IsScriptName(entry.name);
  });
}

}  // namespace modellint
