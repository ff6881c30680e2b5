#include "cli/run/excluded_folders.h"

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <utility>

#include "base/disk.h"
#include "base/path.h"
#include "cli/run/configs.h"
#include "formats/formats.h"

namespace modellint {
namespace {

bool HoldsManyEntries(const std::string& folder) {
  namespace fs = std::filesystem;
  std::error_code error;
  size_t count = 0;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
       !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    if (++count > kMostEntriesOfExcludedFolder) return true;
  }
  return false;
}

bool StartsOwnSettings(const std::string& folder) {
  return !ConfigFilesIn(folder).empty() || Disk().Exists(JoinPath(folder, ".git"));
}

}  // namespace

// A config that cannot be read excludes nothing here, and is reported when the run is planned.
ExcludedFolders::ExcludedFolders(const Arguments& arguments)
    : finder_(ProgramRuleBook()), has_config_(!arguments.no_config && ChooseConfig(arguments, finder_)) {}

bool ExcludedFolders::ExcludesAllIn(const std::string& folder) {
  const Result<const Config*> config = finder_.ForFolder(FolderOf(folder));
  if (!config || !(*config)->HasExclusions()) return false;
  const GlobTarget location = finder_.Locate({.path = folder, .is_folder = true});
  const auto excludes = [&](const auto& one) { return one->ExcludesAllIn(location); };
  return excludes(*config) && std::ranges::all_of((*config)->locks, excludes);
}

std::optional<std::vector<std::string>> ExcludedFolders::Narrow(const std::string& folder) {
  if (!has_config_ || !ExcludesAllIn(folder) || StartsOwnSettings(folder) || !HoldsManyEntries(folder))
    return std::nullopt;
  std::vector<std::string> rest;
  for (std::vector<std::string> pending = {folder}; !pending.empty();) {
    const std::string path = std::move(pending.back());
    pending.pop_back();
    for (const std::string& name : SubfoldersOnDisk(path)) {
      std::string inner = JoinPath(path, name);
      if (IsSearchedFolder(Disk(), inner)) (StartsOwnSettings(inner) ? rest : pending).push_back(std::move(inner));
    }
  }
  return rest;
}

bool NarrowedFoldersHoldModel(const Discovery& targets) {
  const Result<Discovery> found = Discover(Disk(), Formats(), targets.narrowed);
  return found && (!found->models.empty() || !found->unchecked.empty());
}

}  // namespace modellint
