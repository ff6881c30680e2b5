#include "formats/tensorflow/checkpoint/checkpoint_files.h"

#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/file.h"
#include "base/path.h"
#include "formats/tensorflow/checkpoint/checkpoint_names.h"

namespace modellint {
namespace {

using SharedListing = std::shared_ptr<const std::vector<FolderEntry>>;

// Listing a folder anew for each checkpoint in it would take quadratic time, so long listings are kept for as long as
// the folder is unchanged. Empty if the folder cannot be listed.
SharedListing ListCheckpointFolder(const std::string& folder) {
  constexpr size_t kShortestKept = 64;
  static std::mutex mutex;
  static std::map<std::string, std::pair<std::filesystem::file_time_type, SharedListing>> kept;

  std::error_code error;
  const auto modified = std::filesystem::last_write_time(folder, error);
  const std::string key = AbsolutePath(folder);
  const std::scoped_lock lock(mutex);
  if (const auto found = kept.find(key); found != kept.end() && found->second.first == modified) {
    return found->second.second;
  }
  auto entries = ListFolder(folder);
  auto listing = std::make_shared<std::vector<FolderEntry>>();
  if (entries) *listing = std::move(*entries);
  if (listing->size() >= kShortestKept) kept[key] = {modified, listing};
  return listing;
}

std::span<const FolderEntry> EntriesStartingWith(const SharedListing& listing, std::string_view start) {
  const auto first = std::ranges::lower_bound(*listing, start, {}, &FolderEntry::name);
  return {first,
          std::find_if(first, listing->end(), [&](const auto& entry) { return !entry.name.starts_with(start); })};
}

void AddToShardSets(const std::optional<ShardName>& shard, std::string_view name, std::string path, ShardSets& sets) {
  if (shard && shard->prefix == name && shard->index < shard->count) sets[shard->count][shard->index] = std::move(path);
}

// `P_temp` and `P_temp_1f3a`, but neither `P_template` nor the files of a checkpoint that is named `P_temp`.
bool IsTemporaryOfSave(const FolderEntry& entry, std::string_view rest) {
  if (rest.empty()) return true;
  return entry.type == EntryType::kFolder && std::isalpha(static_cast<unsigned char>(rest.front())) == 0;
}

bool ExistsAndIsNoFolder(const std::string& path) {
  const EntryType type = TypeOf(path);
  return type != EntryType::kMissing && type != EntryType::kFolder;
}

}  // namespace

CheckpointFiles FindCheckpointFiles(const std::string& prefix) {
  CheckpointFiles found;
  const std::string folder = FolderOf(prefix);
  const std::string name(NameOf(prefix));
  const SharedListing listing = ListCheckpointFolder(folder);
  if (Exists(prefix + ".index")) found.index = prefix + ".index";
  for (const FolderEntry& entry : EntriesStartingWith(listing, name + ".")) {
    const std::string path = JoinPath(folder, entry.name);
    AddToShardSets(ParseDataShardName(entry.name), name, path, found.data_shards);
    if (entry.name.find(".tempstate", name.size()) != std::string::npos) found.temporaries.push_back(path);
  }
  const std::string temporary = name + "_temp";
  for (const FolderEntry& entry : EntriesStartingWith(listing, temporary)) {
    if (IsTemporaryOfSave(entry, std::string_view(entry.name).substr(temporary.size()))) {
      found.temporaries.push_back(JoinPath(folder, entry.name));
    }
  }
  if (!found.index.empty()) return found;

  // Beside V2 shards, a file with the prefix's name may be anything.
  if (found.data_shards.empty() ? ExistsAndIsNoFolder(prefix) : HasTableMagic(prefix)) found.v1_file = prefix;
  for (const FolderEntry& entry : EntriesStartingWith(listing, name + "-")) {
    AddToShardSets(ParseV1ShardName(entry.name), name, JoinPath(folder, entry.name), found.v1_shards);
  }
  return found;
}

bool MatchesCheckpoint(const std::string& path) {
  if (path.find('\0') != std::string::npos) return false;
  if (Exists(path + ".index") || ExistsAndIsNoFolder(path)) return true;
  const std::string pattern(NameOf(path));
  const size_t wildcard = pattern.find_first_of("?*");
  if (wildcard == std::string::npos) return false;
  const SharedListing listing = ListCheckpointFolder(FolderOf(path));
  return std::ranges::any_of(EntriesStartingWith(listing, pattern.substr(0, wildcard)), [&](const FolderEntry& entry) {
    return fnmatch(pattern.c_str(), entry.name.c_str(), 0) == 0 ||
           fnmatch((pattern + ".index").c_str(), entry.name.c_str(), 0) == 0;
  });
}

}  // namespace modellint
