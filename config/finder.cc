#include "config/finder.h"

#include <utility>

#include "base/disk.h"
#include "base/path.h"
#include "formats/formats.h"
#include "model/discovery.h"

namespace modellint {
namespace {

constexpr std::string_view kPlainConfigName = "modellint.yaml";
constexpr std::string_view kHiddenConfigName = ".modellint.yaml";

std::string ParentFolder(const std::string& absolute) { return AbsolutePath(absolute + "/.."); }

// Empty if the folder has none. One inside a model would let the model choose how it is checked.
std::string ConfigFileIn(const std::string& folder) {
  for (const std::string_view name : {kPlainConfigName, kHiddenConfigName}) {
    if (!Disk().Exists(JoinPath(folder, name))) continue;
    const bool is_in_model = IsModelFolder(Disk(), Formats(), folder) || IsPartOfModelFolder(Disk(), Formats(), folder);
    return is_in_model ? "" : DisplayPath(JoinPath(folder, name));
  }
  return "";
}

}  // namespace

bool IsConfigFileName(std::string_view name) { return name == kPlainConfigName || name == kHiddenConfigName; }

ConfigFinder::ConfigFinder(const RuleBook& book)
    : book_(book), defaults_{.settings = Settings::Defaults(book.built_in)} {}

Status ConfigFinder::UseFile(const std::string& path) {
  const Result<const Config*> config = Load(DisplayPath(path));
  if (!config) return config.error();
  fixed_ = *config;
  return {};
}

Result<const Config*> ConfigFinder::Load(const std::string& path) {
  Result<Config> config = LoadConfig(path, book_);
  if (!config) return config.error();
  return &by_file_.emplace(path, std::move(*config)).first->second;
}

std::string ConfigFinder::FolderOfModel(const ModelSource& source) {
  const std::string path = AbsolutePath(source.path);
  return source.is_folder ? path : ParentFolder(path);
}

const std::string& ConfigFinder::FileForFolder(const std::string& folder) {
  if (const auto known = file_by_folder_.find(folder); known != file_by_folder_.end()) return known->second;
  std::string file = ConfigFileIn(folder);
  if (file.empty() && folder != "/" && RepositoryOf(folder) != folder) file = FileForFolder(ParentFolder(folder));
  return file_by_folder_.emplace(folder, std::move(file)).first->second;
}

Result<const Config*> ConfigFinder::ForFolder(const std::string& folder) {
  if (fixed_ != nullptr) return fixed_;
  const std::string& file = FileForFolder(AbsolutePath(folder));
  if (file.empty()) return &defaults_;
  if (const auto loaded = by_file_.find(file); loaded != by_file_.end()) return &loaded->second;
  if (NameOf(file) == kPlainConfigName && Disk().Exists(JoinPath(FolderOf(file), kHiddenConfigName))) {
    return Fail("{}:1: this folder also has a {}; keep one of the two", file, kHiddenConfigName);
  }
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
