#include "config/finder.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/disk.h"
#include "base/path.h"
#include "config/locks/lock_signs.h"
#include "formats/formats.h"
#include "model/discovery.h"

namespace modellint {
namespace {

// In pairs, of which a folder may hold only one. The first pair wins.
constexpr auto kConfigNames =
    std::to_array<std::string_view>({"modellint.yaml", ".modellint.yaml", "modellint.yml", ".modellint.yml"});

std::string ParentFolder(const std::string& absolute) { return AbsolutePath(absolute + "/.."); }

// Empty if the folder has none. One inside a model would let the model choose how it is checked.
std::string ConfigFileIn(const std::string& folder, const Tree& tree) {
  const std::vector<std::string> files = ConfigFilesIn(folder, tree);
  if (files.empty() || IsModelFolder(tree, Formats(), folder) || IsPartOfModelFolder(tree, Formats(), folder))
    return "";
  return DisplayPath(files.front());
}

}  // namespace

bool IsConfigFileName(std::string_view name) { return std::ranges::count(kConfigNames, name) > 0; }

std::vector<std::string> ConfigFilesIn(const std::string& folder, const Tree& tree) {
  std::vector<std::string> files;
  for (const std::string_view name : kConfigNames) {
    if (std::string path = JoinPath(folder, name); tree.Exists(path)) files.push_back(std::move(path));
  }
  return files;
}

ConfigFinder::ConfigFinder(const RuleBook& book, const Tree& tree)
    : tree_(tree), book_(book), sources_(tree), defaults_{.settings = Settings::Defaults(book.built_in)} {}

Status ConfigFinder::UseFile(const std::string& path) {
  const Result<const Config*> config = Load(DisplayPath(path));
  if (!config) return config.error();
  fixed_ = *config;
  return {};
}

Result<const Config*> ConfigFinder::Load(const std::string& path) {
  Result<Config> config = Read(path);
  if (!config) return config.error();
  return &by_file_.emplace(path, std::move(*config)).first->second;
}

Result<Config> ConfigFinder::Read(const std::string& path, std::vector<std::string>* opened) {
  const std::string folder = AbsolutePath(FolderOf(path));
  const FolderLocks above = IsConfigFileName(NameOf(path)) ? LocksAbove(folder) : LocksIn(folder);
  if (opened != nullptr) opened->insert(opened->end(), above.opened.begin(), above.opened.end());
  if (!above.locks) return above.locks.error();
  return LoadConfig(sources_, path, book_, *above.locks, opened);
}

ConfigFinder::FolderLocks ConfigFinder::LocksAbove(const std::string& folder) {
  if (folder == "/" || RepositoryOf(folder) == folder) return {};
  FolderLocks all = LocksIn(FolderOf(folder));
  if (!all.locks || ParentFolder(folder) == FolderOf(folder)) return all;
  const FolderLocks& above_target = LocksIn(ParentFolder(folder));
  all.opened.insert(all.opened.end(), above_target.opened.begin(), above_target.opened.end());
  if (!above_target.locks) return {above_target.locks, all.opened};
  for (const auto& lock : *above_target.locks) AddLocksOf(lock, *all.locks);
  return all;
}

const ConfigFinder::FolderLocks& ConfigFinder::LocksIn(const std::string& folder) {
  if (const auto known = locks_by_folder_.find(folder); known != locks_by_folder_.end()) return known->second;
  FolderLocks& all = locks_by_folder_.emplace(folder, LocksAbove(folder)).first->second;
  const std::string file = all.locks ? ConfigFileIn(folder, tree_) : "";
  const auto has_locks = [&](const std::string& one) {
    return ExtensionOf(one) == ExtensionOf(file) && MentionsLocks(sources_, one);
  };
  if (file.empty() || std::ranges::none_of(ConfigFilesIn(folder, tree_), has_locks)) return all;
  Result<Config> config = LoadConfig(sources_, file, book_, *all.locks, &all.opened);
  if (const Status alone = RefuseRival(file); !alone || !config) {
    all.locks = alone ? config.error() : alone.error();
  } else {
    AddLocksOf(std::make_shared<const Config>(std::move(*config)), *all.locks);
  }
  return all;
}

Status ConfigFinder::RefuseRival(const std::string& file) const {
  const std::vector<std::string> rivals = ConfigFilesIn(FolderOf(file), tree_);
  if (rivals.size() < 2 || ExtensionOf(rivals[1]) != ExtensionOf(file)) return {};
  return Fail("{}:1: this folder also has a {}; keep one of the two", file, NameOf(rivals[1]));
}

std::string ConfigFinder::FolderOfModel(const ModelSource& source) {
  const std::string path = AbsolutePath(source.path);
  return source.is_folder ? path : ParentFolder(path);
}

const std::string& ConfigFinder::FileForFolder(const std::string& folder) {
  if (const auto known = file_by_folder_.find(folder); known != file_by_folder_.end()) return known->second;
  std::string file = ConfigFileIn(folder, tree_);
  if (file.empty() && folder != "/" && RepositoryOf(folder) != folder) {
    // What is above a link comes before what is above its target.
    file = FileForFolder(FolderOf(folder));
    if (file.empty()) file = FileForFolder(ParentFolder(folder));
  }
  return file_by_folder_.emplace(folder, std::move(file)).first->second;
}

Result<const Config*> ConfigFinder::ForFolder(const std::string& folder) {
  if (fixed_ != nullptr) return fixed_;
  const std::string& file = FileForFolder(AbsolutePath(folder));
  if (file.empty()) return &defaults_;
  if (const auto loaded = by_file_.find(file); loaded != by_file_.end()) return &loaded->second;
  if (const Status alone = RefuseRival(file); !alone) return alone.error();
  return Load(file);
}

Result<const Config*> ConfigFinder::ForModel(const ModelSource& source) { return ForFolder(FolderOfModel(source)); }

const std::string& ConfigFinder::RepositoryOf(const std::string& folder) {
  if (const auto known = repositories_.find(folder); known != repositories_.end()) return known->second;
  std::string root;
  if (Disk().Exists(JoinPath(folder, ".git"))) {
    root = folder;
  } else if (folder != "/") {
    root = RepositoryOf(ParentFolder(folder));
  }
  return repositories_.emplace(folder, std::move(root)).first->second;
}

GlobTarget ConfigFinder::Locate(const ModelSource& source) {
  const std::string absolute = AbsolutePath(source.path);
  std::string inside = absolute.substr(RepositoryOf(FolderOfModel(source)).size());
  if (inside.starts_with('/')) inside.erase(0, 1);
  return {absolute, Disk().RealPath(source.path), std::move(inside)};
}

std::vector<const Config*> ConfigFinder::Loaded() const {
  std::vector<const Config*> configs;
  configs.reserve(by_file_.size());
  for (const auto& entry : by_file_) configs.push_back(&entry.second);
  return configs;
}

}  // namespace modellint
