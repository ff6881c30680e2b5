#include "formats/tfjs/claim.h"

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/wildcard.h"
#include "formats/json/json_file.h"
#include "formats/tfjs/manifest.h"

namespace modellint {
namespace {

constexpr std::string_view kTfjsFileName = "model.json";

bool MayBeTfjsShard(std::string_view name) { return name.ends_with(".bin") || IsNamedLikeTfjsShard(name); }

bool BeginsLikeTfjs(const Tree& tree, const std::string& path) {
  constexpr uint64_t kHeadBytes = 65536;
  constexpr auto kSigns = std::to_array<std::string_view>(
      {R"("modelTopology")", R"("weightsManifest")", R"("layers-model")", R"("graph-model")"});
  std::string head = tree.HeadOf(path, kHeadBytes);
  NormalizeText(head);
  return Trim(head).starts_with('{') && std::ranges::any_of(kSigns, [&](auto sign) { return Contains(head, sign); });
}

ModelSource TfjsSource(const std::string& path) {
  return {.kind = "tfjs", .path = path, .file = path, .promises = {.signatures = true, .tensors = true}};
}

// The JSON files of one folder that are models. A folder of data can have very many, so one under another name than
// `model.json` is opened only where there are shards too.
class TfjsFolder {
 public:
  explicit TfjsFolder(const Folder& folder) : folder_(folder) {
    const Listing& entries = folder.entries();
    const bool may_have_shards = std::ranges::any_of(entries, MayBeTfjsShard, &FolderEntry::name);
    const auto* shard = std::ranges::find_if(entries, IsNamedLikeTfjsShard, &FolderEntry::name);
    if (shard != entries.end() && MayBeFile(shard->type)) first_shard_ = shard->name;
    for (const FolderEntry& entry : entries) {
      if (!MayBeFile(entry.type) || !entry.name.ends_with(".json") || entry.name.starts_with("._")) continue;
      // Release 0.x and some libraries list their shards in a file of its own.
      has_manifest_ |= Contains(entry.name, "manifest");
      if ((may_have_shards || entry.name.ends_with(kTfjsFileName)) && IsModelFile(entry.name))
        models_.push_back(entry.name);
    }
  }

  bool HasModel(const std::string& name) const { return std::ranges::binary_search(models_, name); }
  bool has_models() const { return !models_.empty(); }
  // Empty unless there are shards, and nothing that could list them.
  std::string FirstOrphan() const { return models_.empty() && !has_manifest_ ? first_shard_ : ""; }

  std::vector<ModelSource> OwnersOf(const std::string& path) const {
    if (!owners_) ListShards();
    std::vector<ModelSource> sources;
    const auto [first, last] = owners_->equal_range(path);
    for (auto owner = first; owner != last; ++owner) sources.push_back(TfjsSource(owner->second));
    // A JSON file that cannot be read names no shard.
    if (sources.empty() && IsNamedLikeTfjsShard(NameOf(path)) && HasModel(std::string(kTfjsFileName)))
      sources.push_back(TfjsSource(folder_.PathOf(kTfjsFileName)));
    return sources;
  }

 private:
  // Beside shards, a `model.json` that is no JSON object at all is what is left of the model's.
  bool IsModelFile(const std::string& name) const {
    const std::string path = folder_.PathOf(name);
    if (BeginsLikeTfjs(folder_.tree(), path)) return true;
    const Listing& entries = folder_.entries();
    const bool has_shards =
        !first_shard_.empty() || entries.Find("weights.bin") != nullptr || entries.Find("model.weights.bin") != nullptr;
    return name == kTfjsFileName && has_shards && !ReadJsonFile(folder_.tree(), path, JsonDialect::kPython);
  }

  void ListShards() const {
    owners_.emplace();
    for (const std::string& name : models_) {
      const Result<Json, FileFault> json = ReadJsonFile(folder_.tree(), folder_.PathOf(name), JsonDialect::kStrict);
      if (!json) continue;
      for (const Json& group : MemberOf(*json, "weightsManifest")) {
        for (const Json& shard : MemberOf(group, "paths")) {
          if (const auto path = PathOfTfjsShard(folder_.path(), StringIn(shard)))
            owners_->emplace(*path, folder_.PathOf(name));
        }
      }
    }
  }

  const Folder& folder_;
  std::vector<std::string> models_;  // Sorted.
  std::string first_shard_;
  bool has_manifest_ = false;
  mutable std::optional<std::multimap<std::string, std::string>> owners_;  // By the shard's path.
};

// Shards may lie in a folder below their model's.
struct TfjsOuterFolder {
  explicit TfjsOuterFolder(const Folder& inner) : folder(inner.tree(), DisplayPath(JoinPath(inner.path(), ".."))) {}
  Folder folder;
};

std::optional<Claim> ClaimTfjsOrphans(const Folder& folder) {
  const std::string orphan = folder.Derived<TfjsFolder>().FirstOrphan();
  if (orphan.empty()) return std::nullopt;
  const auto& outer = folder.Derived<TfjsOuterFolder>().folder.Derived<TfjsFolder>();
  if (outer.has_models()) return std::nullopt;
  ModelSource source = TfjsSource(folder.PathOf(orphan));
  source.promises = {};
  return Claim{{source}};
}

std::optional<Claim> ClaimTfjsShard(const Folder& folder, const FolderEntry& entry, Mention mention) {
  if (mention != Mention::kWalked) {
    const std::string path = folder.PathOf(entry.name);
    std::vector<ModelSource> owners = folder.Derived<TfjsFolder>().OwnersOf(path);
    if (owners.empty()) owners = folder.Derived<TfjsOuterFolder>().folder.Derived<TfjsFolder>().OwnersOf(path);
    // The last shard of `face.json` is gone.
    const std::string beside = folder.PathOf(entry.name.substr(0, entry.name.find('.')) + ".json");
    if (owners.empty() && entry.type == EntryType::kMissing && BeginsLikeTfjs(folder.tree(), beside))
      owners.push_back(TfjsSource(beside));
    if (!owners.empty()) return Claim{std::move(owners)};
  }
  return IsNamedLikeTfjsShard(entry.name) ? ClaimTfjsOrphans(folder) : std::nullopt;
}

}  // namespace

bool IsNamedLikeTfjsShard(std::string_view name) {
  return MatchesWildcards("group[0-9]*-shard[0-9]*of*.bin", name) ||
         (MatchesWildcards("group[0-9]*-shard[0-9]*of*", name) && !Contains(name, "."));
}

std::optional<Claim> ClaimTfjsEntry(const Folder& folder, const FolderEntry& entry, Mention mention) {
  const bool exists = MayBeFile(entry.type);
  if (!exists && (entry.type != EntryType::kMissing || mention != Mention::kCommitted)) return std::nullopt;
  if (MayBeTfjsShard(entry.name)) return ClaimTfjsShard(folder, entry, mention);
  if (!entry.name.ends_with(".json")) return std::nullopt;
  if (!exists) return entry.name == kTfjsFileName ? ClaimTfjsOrphans(folder) : std::nullopt;
  const std::string path = folder.PathOf(entry.name);
  if (folder.Derived<TfjsFolder>().HasModel(entry.name) ||
      (mention != Mention::kWalked && BeginsLikeTfjs(folder.tree(), path)))
    return Claim{{TfjsSource(path)}};
  if (entry.name == kTfjsFileName && IsLfsPointer(folder.tree().HeadOf(path, kMaxLfsPointerBytes + 1)))
    return Claim{.why_unread = "it is a Git LFS pointer"};
  return std::nullopt;
}

}  // namespace modellint
