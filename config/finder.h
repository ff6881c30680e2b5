#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/disk.h"
#include "base/result.h"
#include "config/config.h"
#include "config/sources.h"

namespace modellint {

// Finds the config of each model, and the locks above that config. It looks at each folder once and loads each file
// once. Not for several threads.
class ConfigFinder {
 public:
  explicit ConfigFinder(const RuleBook& book, const Tree& tree = Disk());

  // Either ends the search: this file, or the defaults, then hold for every model.
  Status UseFile(const std::string& path);
  void UseDefaults() { fixed_ = &defaults_; }

  // The nearest config in or above the folder, up to the repository's root; the defaults if there is none. Never null.
  Result<const Config*> ForFolder(const std::string& folder);
  Result<const Config*> ForModel(const ModelSource& source);
  // That config's path, without loading it; empty if there is none.
  std::string FileForModel(const ModelSource& source) { return FileForFolder(FolderOfModel(source)); }
  GlobTarget Locate(const ModelSource& source);

  // Loads a config anew, under the locks above it. `opened` gets each file that has a say in it, also if that fails.
  Result<Config> Read(const std::string& path, std::vector<std::string>* opened = nullptr);

  // Those that came from files, sorted by path.
  std::vector<const Config*> Loaded() const;

 private:
  struct FolderLocks {
    Result<Locks> locks{};
    std::vector<std::string> opened{};
  };

  static std::string FolderOfModel(const ModelSource& source);
  const std::string& FileForFolder(const std::string& folder);
  Result<const Config*> Load(const std::string& path);
  Status RefuseRival(const std::string& file) const;
  // Those that bind a config in the folder, with and without the ones of the folder's own config.
  const FolderLocks& LocksIn(const std::string& folder);
  FolderLocks LocksAbove(const std::string& folder);
  // Empty outside a repository.
  const std::string& RepositoryOf(const std::string& folder);

  const Tree& tree_;
  RuleBook book_;
  ConfigSources sources_;
  Config defaults_;
  const Config* fixed_ = nullptr;
  std::map<std::string, Config> by_file_;
  std::unordered_map<std::string, std::string> file_by_folder_;
  std::unordered_map<std::string, std::string> repositories_;
  std::unordered_map<std::string, FolderLocks> locks_by_folder_;
};

bool IsConfigFileName(std::string_view name);
// The files of such names in a folder. The first is the one that counts.
std::vector<std::string> ConfigFilesIn(const std::string& folder, const Tree& tree = Disk());

}  // namespace modellint
