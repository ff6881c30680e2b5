#include "formats/safetensors/claim.h"

#include <map>
#include <set>
#include <string>
#include <utility>

#include "base/archive/inner_path.h"
#include "base/path.h"
#include "formats/safetensors/shard_index.h"

namespace modellint {
namespace {

// Which files of a folder are shards, and of what.
class SafetensorsFolder {
 public:
  explicit SafetensorsFolder(const Folder& folder) : folder_(folder) {
    for (const FolderEntry& entry : folder.entries()) {
      if (!MayBeFile(entry.type) || entry.name.starts_with("._")) continue;
      if (const auto stem = StemOfShardIndex(entry.name)) AddIndex(entry.name, *stem);
      if (const auto shard = NumberedShard::Named(entry.name))
        first_shards_.emplace(std::pair(shard->stem, shard->count), entry.name);
    }
  }

  // The names of the main files of the models that the file belongs to, or belonged to.
  std::set<std::string> ModelsOf(const std::string& name, bool exists) const {
    if (const auto named = owners_.find(folder_.PathOf(name)); named != owners_.end()) return named->second;
    std::set<std::string> models;
    if (const auto stem = StemOfShardIndex(name)) {
      for (const auto& [shards, first] : first_shards_) {
        if (shards.first == *stem) models.merge(ModelsOf(first, true));
      }
    } else if (const auto shard = NumberedShard::Named(name)) {
      const auto index = indexes_.find(shard->stem);
      const auto first = first_shards_.find({shard->stem, shard->count});
      if (index != indexes_.end()) return {index->second};
      if (first != first_shards_.end()) return {first->second};
    } else if (exists) {
      models.insert(name);
    } else if (const auto index = indexes_.find(name.substr(0, name.rfind('.'))); index != indexes_.end()) {
      models.insert(index->second);
    }
    return models;
  }

 private:
  void AddIndex(const std::string& name, const std::string& stem) {
    const std::string index = folder_.PathOf(name);
    ReaderFaults reported_later;
    const WeightMap map = ReadWeightMap(folder_.tree(), index, reported_later);
    if (const auto whole = FileThatReplacesShards(folder_.tree(), index, map)) {
      owners_[index].emplace(NameOf(*whole));
      return;
    }
    owners_[index].insert(name);
    indexes_.emplace(stem, name);
    for (const auto& entry : map) {
      if (const auto shard = PathInside(folder_.path(), entry.first)) owners_[*shard].insert(name);
    }
  }

  const Folder& folder_;
  std::map<std::string, std::set<std::string>> owners_;  // By path: of each index, and of each file that one names.
  std::map<std::string, std::string> indexes_;           // By stem.
  std::map<std::pair<std::string, int64_t>, std::string> first_shards_;
};

}  // namespace

std::optional<Claim> ClaimSafetensorsEntry(const Folder& folder, const FolderEntry& entry, Mention mention) {
  const bool exists = MayBeFile(entry.type);
  if (!exists && (entry.type != EntryType::kMissing || mention != Mention::kCommitted)) return std::nullopt;
  if (!IsSafetensorsName(entry.name) && !StemOfShardIndex(entry.name)) return std::nullopt;
  Claim claim;
  for (const std::string& name : folder.Derived<SafetensorsFolder>().ModelsOf(entry.name, exists)) {
    claim.models.push_back(folder.FileModel("safetensors", name));
    claim.models.back().promises.tensors = true;
  }
  return claim;
}

}  // namespace modellint
