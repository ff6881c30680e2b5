#include "formats/tensorflow/checkpoint/checkpoint_files.h"

#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <optional>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "formats/tensorflow/checkpoint/checkpoint_names.h"
#include "model/folder.h"

namespace modellint {
namespace {

void AddToShardSets(const std::optional<ShardName>& shard, std::string_view name, std::string path, ShardSets& sets) {
  if (shard && shard->prefix == name && shard->index < shard->count) sets[shard->count][shard->index] = std::move(path);
}

// `P_temp` and `P_temp_1f3a`, but neither `P_template` nor the files of a checkpoint that is named `P_temp`.
bool IsTemporaryOfSave(const FolderEntry& entry, std::string_view rest) {
  if (rest.empty()) return true;
  return entry.type == EntryType::kFolder && std::isalpha(static_cast<unsigned char>(rest.front())) == 0;
}

}  // namespace

CheckpointFiles FindCheckpointFiles(const Tree& tree, const std::string& prefix) {
  CheckpointFiles found;
  const std::string folder = FolderOf(prefix);
  const std::string name(NameOf(prefix));
  const Listing listing = tree.EntriesOf(folder);
  if (tree.Exists(prefix + ".index")) found.index = prefix + ".index";
  for (const FolderEntry& entry : listing.StartingWith(name + ".")) {
    const std::string path = JoinPath(folder, entry.name);
    AddToShardSets(ParseDataShardName(entry.name), name, path, found.data_shards);
    if (entry.name.find(".tempstate", name.size()) != std::string::npos) found.temporaries.push_back(path);
  }
  const std::string temporary = name + "_temp";
  for (const FolderEntry& entry : listing.StartingWith(temporary)) {
    if (IsTemporaryOfSave(entry, std::string_view(entry.name).substr(temporary.size()))) {
      found.temporaries.push_back(JoinPath(folder, entry.name));
    }
  }
  if (!found.index.empty()) return found;

  // Beside V2 shards, a file with the prefix's name may be anything.
  if (found.data_shards.empty() ? MayBeFile(tree.TypeOf(prefix)) : HasTableMagic(tree, prefix)) found.v1_file = prefix;
  for (const FolderEntry& entry : listing.StartingWith(name + "-")) {
    AddToShardSets(ParseV1ShardName(entry.name), name, JoinPath(folder, entry.name), found.v1_shards);
  }
  return found;
}

bool IsMachinePath(std::string_view path) {
  const auto is_scheme_letter = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '.'; };
  const size_t colon = path.find(':');
  const bool has_drive = colon == 1 && std::isalpha(static_cast<unsigned char>(path.front())) != 0;
  const bool has_scheme = colon != std::string_view::npos && path.substr(colon).starts_with("://") &&
                          std::ranges::all_of(path.substr(0, colon), [&](char letter) {
                            return is_scheme_letter(letter) || letter == '+' || letter == '-';
                          });
  return path.starts_with('/') || Contains(path, "\\") || has_drive || has_scheme;
}

bool MatchesCheckpoint(const Tree& tree, const std::string& path) {
  if (path.find('\0') != std::string::npos) return false;
  if (tree.Exists(path + ".index") || MayBeFile(tree.TypeOf(path))) return true;
  const std::string pattern(NameOf(path));
  const size_t wildcard = pattern.find_first_of("?*");
  if (wildcard == std::string::npos) return false;
  const Listing listing = tree.EntriesOf(FolderOf(path));
  return std::ranges::any_of(listing.StartingWith(pattern.substr(0, wildcard)), [&](const FolderEntry& entry) {
    return fnmatch(pattern.c_str(), entry.name.c_str(), 0) == 0 ||
           fnmatch((pattern + ".index").c_str(), entry.name.c_str(), 0) == 0;
  });
}

}  // namespace modellint
