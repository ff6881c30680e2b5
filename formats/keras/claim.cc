#include "formats/keras/claim.h"

#include <map>

#include "base/path.h"
#include "base/text.h"
#include "base/wildcard.h"
#include "formats/keras/files.h"
#include "formats/keras/keras.h"

namespace modellint {
namespace {

// Many programs keep a config.json of their own beside weights, so the names alone do not tell.
bool HoldsKerasModel(const Tree& tree, const std::string& folder, const Listing& entries) {
  constexpr uint64_t kHeadBytes = 512;
  const auto has = [&](std::string_view name) { return entries.Find(name) != nullptr; };
  const auto mentions = [&](std::string_view name, std::string_view key) {
    return has(name) && Contains(tree.HeadOf(JoinPath(folder, name), kHeadBytes), key);
  };
  const bool has_weights = has(kKerasWeightsName) || has(kKerasNpzName);
  if (!has_weights && (!has(kKerasConfigName) || !entries.StartingWith("model.weights.").empty())) return false;
  if (mentions(kKerasMetadataName, "\"keras_version\"")) {
    return has_weights || mentions(kKerasConfigName, "\"class_name\"");
  }
  return has_weights && mentions(kKerasConfigName, "\"class_name\"");
}

struct KerasFolderIndex {
  explicit KerasFolderIndex(const Folder& folder)
      : is_model(HoldsKerasModel(folder.tree(), folder.path(), folder.entries())) {}
  bool is_model;
};

struct ShardMapIndex {
  explicit ShardMapIndex(const Folder& folder) {
    for (const FolderEntry& entry : folder.entries()) {
      if (!entry.name.ends_with(kKerasShardMapEnding)) continue;
      const Result<ShardMap> map = ReadShardMap(folder.tree(), folder.PathOf(entry.name));
      if (!map) continue;
      for (const auto& [shard, groups] : *map) map_of_shard.emplace(shard, entry.name);
    }
  }
  std::map<std::string, std::string> map_of_shard;
};

ModelSource KerasFolderSource(const Folder& folder) {
  std::string_view file = kKerasConfigName;
  for (const std::string_view name : {kKerasNpzName, kKerasWeightsName, kKerasConfigName}) {
    if (folder.entries().Find(name) != nullptr) file = name;
  }
  return {.kind = kKerasKind,
          .path = folder.path(),
          .file = folder.PathOf(file),
          .is_folder = true,
          .promises = {.signatures = true, .tensors = true}};
}

Claim ClaimKerasFile(const Folder& folder, std::string_view name) {
  const bool is_weights = name.ends_with(".weights.h5") || name.ends_with(kKerasShardMapEnding);
  ModelSource source = folder.FileModel(is_weights ? kKerasWeightsKind : kKerasKind, name);
  source.promises = {.signatures = !is_weights, .tensors = true};
  return {{source}};
}

bool IsPartOfKerasFolder(const FolderEntry& entry) {
  if (entry.name == "assets") return entry.type != EntryType::kFile;
  return entry.type != EntryType::kFolder && (entry.name == kKerasConfigName || entry.name == kKerasMetadataName ||
                                              entry.name == kKerasWeightsName || entry.name == kKerasNpzName);
}

}  // namespace

std::optional<Claim> ClaimKerasEntry(const Folder& folder, const FolderEntry& entry, Mention mention) {
  if (IsPartOfKerasFolder(entry) && folder.Derived<KerasFolderIndex>().is_model) {
    return Claim{{KerasFolderSource(folder)}};
  }
  if (entry.name.ends_with(".weights.h5") && entry.type != EntryType::kFolder) {
    const auto& maps = folder.Derived<ShardMapIndex>().map_of_shard;
    if (const auto map = maps.find(entry.name); map != maps.end()) return ClaimKerasFile(folder, map->second);
  }
  if (!MayBeFile(entry.type)) return std::nullopt;
  const std::string ending = ExtensionOf(entry.name);
  if (ending == ".keras" || ending == ".h5" || ending == ".hdf5" || entry.name.ends_with(kKerasShardMapEnding)) {
    return ClaimKerasFile(folder, entry.name);
  }
  // Keras 2 saves HDF5 under any name.
  const bool may_be_hdf5 = ending.empty() ? mention == Mention::kNamed : MatchesWildcards(".model .hdf .hd5", ending);
  if (may_be_hdf5 && entry.type == EntryType::kFile &&
      folder.tree().HeadOf(folder.PathOf(entry.name), 4) == "\x89HDF") {
    return ClaimKerasFile(folder, entry.name);
  }
  return std::nullopt;
}

bool IsKerasFolder(const Tree& tree, const std::string& folder) {
  return HoldsKerasModel(tree, folder, tree.EntriesOf(folder));
}

}  // namespace modellint
