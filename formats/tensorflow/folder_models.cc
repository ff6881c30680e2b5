#include "formats/tensorflow/folder_models.h"

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/byte_reader.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/tensorflow/checkpoint/checkpoint_names.h"
#include "formats/tensorflow/file_head.h"
#include "formats/tensorflow/model_kind.h"
#include "formats/tensorflow/read_document.h"
#include "formats/tensorflow/saved_model/layout.h"
#include "formats/tensorflow/sniff.h"
#include "model/file_evidence.h"
#include "model/file_fault.h"

namespace modellint {
namespace {

// A V1 checkpoint can have any name, so every other file is opened. LevelDB's files have the same magic.
constexpr auto kNeverCheckpoints = std::to_array<std::string_view>({
    ".bmp", ".c",    ".cc",    ".cpp",  ".cs",   ".css",  ".csv", ".gif",  ".go",  ".gz",  ".h",
    ".h5",  ".html", ".ipynb", ".java", ".jpeg", ".jpg",  ".js",  ".json", ".ldb", ".md",  ".mp3",
    ".mp4", ".npy",  ".npz",   ".o",    ".png",  ".py",   ".pyc", ".rs",   ".sst", ".svg", ".tfrecord",
    ".ts",  ".tsv",  ".txt",   ".wav",  ".xml",  ".yaml", ".yml", ".zip",
});

// A first row with the empty key and a SavedTensorSlices with `meta`: what is left of a V1 file that was cut short.
bool BeginsLikeV1(const Tree& tree, const std::string& path) {
  const std::string head = tree.HeadOf(path, 16);
  ByteReader reader(head);
  return reader.Fixed<uint16_t>() == 0 && reader.Varint() > 2 && reader.Fixed<uint8_t>() == '\n';
}

// A first row with the empty key and a BundleHeaderProto: a V2 index, which under another name leads to no shard.
bool BeginsLikeV2Index(const Tree& tree, const std::string& path) {
  const std::string head = tree.HeadOf(path, 16);
  ByteReader reader(head);
  return reader.Fixed<uint16_t>() == 0 && reader.Varint() > 0 && reader.Fixed<uint8_t>() == '\x08';
}

// A Hugging Face cache keeps each file under its hash, and gives it its name by a link in `snapshots`.
bool IsCacheBlob(const Folder& folder, std::string_view name) {
  if (name.find_first_not_of("0123456789abcdef") != std::string_view::npos) return false;
  const std::string path = AbsolutePath(folder.path());
  return NameOf(path) == "blobs" && folder.tree().IsFolder(JoinPath(FolderOf(path), "snapshots"));
}

struct FolderAsSavedModel {
  explicit FolderAsSavedModel(const Folder& folder) {
    const auto layout = SavedModelLayout::In(folder.tree(), folder.path());
    if (!layout) return;
    source = {.kind = ModelKind::kSavedModel,
              .path = folder.path(),
              .file = layout->graph_file.empty() ? layout->FirstRemnant(folder.tree()) : layout->graph_file,
              .is_folder = true,
              .promises = {.signatures = true}};
  }

  std::optional<ModelSource> source;
};

// The models that the files of one folder belong to, other than the SavedModel that it may be.
class FolderModels {
 public:
  explicit FolderModels(const Folder& folder) : folder_(folder), tree_(folder.tree()) {}

  // The model of a file that is there.
  std::optional<ModelSource> ModelOf(const std::string& name) const {
    if (const auto shard = ParseDataShardName(name)) return CheckpointOf(shard->prefix);
    if (const auto shard = ParseV1ShardName(name)) return CheckpointOf(shard->prefix);
    if (name.ends_with(".index") || name.ends_with(".meta")) {
      const std::string prefix = name.substr(0, name.rfind('.'));
      return name.ends_with(".index") || MetaGraphFileOf(prefix) ? CheckpointOf(prefix) : std::nullopt;
    }
    const std::string extension = ExtensionOf(name);
    if (extension == ".pb" || extension == ".graphdef" || extension == ".meta" || HasTextExtension(name)) {
      return folder_.FileModel(kMessageKind, name);
    }
    if (extension == ".bytes" && IsGraphForUnity(folder_.PathOf(name)))
      return folder_.FileModel(ModelKind::kGraph, name);
    if (name == kStateFileName && !HasTableMagic(tree_, folder_.PathOf(name))) {
      return folder_.FileModel(ModelKind::kCheckpointState, name);
    }
    return V1FileOf(name, MetaGraphFileOf(name).has_value()) ? CheckpointOf(name) : std::nullopt;
  }

  // The checkpoint of this prefix, or its lone .meta, if any of its files is there.
  std::optional<ModelSource> CheckpointOf(std::string_view prefix) const {
    auto known = checkpoints_.find(prefix);
    if (known == checkpoints_.end()) known = checkpoints_.emplace(prefix, FindCheckpoint(std::string(prefix))).first;
    return known->second;
  }

 private:
  bool Has(const std::string& name) const {
    const FolderEntry* entry = folder_.entries().Find(name);
    return entry != nullptr && entry->type != EntryType::kFolder;
  }

  // The names of the prefix's shards, sorted.
  std::vector<std::string> ShardsOf(const std::string& prefix, std::string_view infix,
                                    std::optional<ShardName> (*parse)(std::string_view)) const {
    std::vector<std::string> names;
    for (const FolderEntry& entry : folder_.entries().StartingWith(prefix + std::string(infix))) {
      const std::optional<ShardName> shard = entry.type != EntryType::kFolder ? parse(entry.name) : std::nullopt;
      if (shard && shard->prefix == prefix) names.push_back(entry.name);
    }
    return names;
  }
  std::vector<std::string> DataShardsOf(const std::string& prefix) const {
    return ShardsOf(prefix, ".data-", ParseDataShardName);
  }
  std::vector<std::string> V1ShardsOf(const std::string& prefix) const {
    return ShardsOf(prefix, "-", ParseV1ShardName);
  }

  // Unity wants this ending for any binary data, so it promises nothing.
  bool IsGraphForUnity(const std::string& path) const {
    const Result<FileHead> head = FileHead::Of(tree_, path);
    if (!head) return IsNamedLikeModel(path);
    const bool is_lost = head->bytes.empty() || IsZeroed(head->bytes) || IsLfsPointer(head->bytes);
    return is_lost ? IsNamedLikeModel(path) : head->ShowsGraph();
  }

  // Unity, for one, keeps a text file of this ending beside every other file, and data sets keep pickles under it.
  std::optional<std::string> MetaGraphFileOf(const std::string& prefix) const {
    if (!Has(prefix + ".meta")) return std::nullopt;
    std::string path = folder_.PathOf(prefix + ".meta");
    const Result<FileHead> head = FileHead::Of(tree_, path);
    return !head || MayBeMetaGraph(*head, prefix) ? std::optional(std::move(path)) : std::nullopt;
  }

  bool MayBeMetaGraph(const FileHead& head, const std::string& prefix) const {
    if (head.is_text && !head.text.empty()) {
      return IsLfsPointer(head.text) || Trim(head.text).starts_with('<') || SniffText(head.text) != nullptr ||
             DeclaredTypeName(head.text).has_value();
    }
    const bool has_weights = !DataShardsOf(prefix).empty() || !V1ShardsOf(prefix).empty() ||
                             HasTableMagic(tree_, folder_.PathOf(prefix + ".index")) ||
                             HasTableMagic(tree_, folder_.PathOf(prefix));
    if (has_weights && !IsOtherProgramsData(head.bytes, head.file_size)) return true;
    return head.IsMeantAsModel() || SniffBinary(head.bytes, nullptr) != nullptr;
  }

  std::optional<std::string> V1FileOf(const std::string& prefix, bool has_meta_graph) const {
    const bool named_like_one = Contains(prefix, "ckpt");
    const auto is_v1 = [&](const std::string& name) {
      const std::string path = folder_.PathOf(name);
      return (HasTableMagic(tree_, path) && !BeginsLikeV2Index(tree_, path)) || (named_like_one && has_meta_graph) ||
             ((named_like_one || has_meta_graph) && BeginsLikeV1(tree_, path));
    };
    const bool is_other = std::ranges::find(kNeverCheckpoints, ExtensionOf(prefix)) != kNeverCheckpoints.end();
    if (Has(prefix) && !is_other && is_v1(prefix)) return folder_.PathOf(prefix);
    const std::vector<std::string> shards = V1ShardsOf(prefix);
    if (!std::ranges::any_of(shards, is_v1)) return std::nullopt;
    return folder_.PathOf(shards.front());
  }

  std::optional<ModelSource> FindCheckpoint(const std::string& prefix) const {
    const std::optional<std::string> meta_graph = MetaGraphFileOf(prefix);
    const std::vector<std::string> shards = DataShardsOf(prefix);
    const std::string index = folder_.PathOf(prefix + ".index");
    std::optional<std::string> file;
    if (Has(prefix + ".index") && (meta_graph || !shards.empty() || HasTableMagic(tree_, index))) {
      file = index;
    } else if (!shards.empty()) {
      file = folder_.PathOf(shards.front());
    } else {
      file = V1FileOf(prefix, meta_graph.has_value());
    }
    if (file) {
      return ModelSource{.kind = ModelKind::kCheckpoint,
                         .path = prefix.empty() && folder_.path() == "." ? "./" : folder_.PathOf(prefix),
                         .file = meta_graph.value_or(*file),
                         .promises = {.tensors = true, .optimizer_state = true}};
    }
    if (!meta_graph) return std::nullopt;
    return ModelSource{
        .kind = ModelKind::kMetaGraph, .path = *meta_graph, .file = *meta_graph, .promises = {.signatures = true}};
  }

  const Folder& folder_;
  const Tree& tree_;
  mutable std::map<std::string, std::optional<ModelSource>, std::less<>> checkpoints_;
};

std::optional<Claim> ClaimFor(std::optional<ModelSource> source) {
  return source ? std::optional(Claim{{std::move(*source)}}) : std::nullopt;
}

// What is left of its checkpoint, and the state file, which may still name what is gone.
Claim ClaimDeletedFile(const Folder& folder, const std::string& name) {
  const auto& models = folder.Derived<FolderModels>();
  const std::string path = folder.PathOf(name);
  const std::string prefix = CheckpointPrefixOf(folder.tree(), path);
  std::optional<ModelSource> checkpoint = models.CheckpointOf(name);
  if (!checkpoint) checkpoint = models.CheckpointOf(NameOf(prefix));
  Claim claim = ClaimFor(std::move(checkpoint)).value_or(Claim{});
  if (prefix != path && folder.tree().IsFile(folder.PathOf(kStateFileName))) {
    if (auto state = models.ModelOf(std::string(kStateFileName))) claim.models.push_back(std::move(*state));
  }
  return claim;
}

bool IsTemporaryFolderOfSave(const Tree& tree, const std::string& path) {
  if (!Contains(NameOf(path), "_temp")) return false;
  const Result<Listing> inside = tree.List(path);
  return inside && inside->StartingWith("part").size() == inside->size();
}

// Left behind by an interrupted save. A person who names such a folder gets it searched all the same.
bool IsLeftover(const Folder& folder, const FolderEntry& entry, Mention mention) {
  if (entry.type == EntryType::kFolder) return IsTemporaryFolderOfSave(folder.tree(), folder.PathOf(entry.name));
  return Contains(entry.name, ".tempstate") || (mention != Mention::kWalked && entry.name.starts_with("part") &&
                                                IsTemporaryFolderOfSave(folder.tree(), folder.path()));
}

}  // namespace

std::optional<Claim> ClaimTensorFlowEntry(const Folder& folder, const FolderEntry& entry, Mention mention) {
  const bool is_missing = entry.type == EntryType::kMissing;
  if (is_missing && mention == Mention::kNamed)
    return ClaimFor(folder.Derived<FolderModels>().CheckpointOf(entry.name));
  const bool is_part = SavedModelLayout::IsPart(entry.name);
  if (is_part || entry.name.starts_with(SavedModelLayout::kBinaryGraph)) {
    // What a broken upload leaves, such as `saved_model.pb.part`, stands for the model only where the graph is lost.
    const auto& saved_model = folder.Derived<FolderAsSavedModel>().source;
    if (saved_model && (is_part || !SavedModelLayout::IsGraphFile(NameOf(saved_model->file))))
      return ClaimFor(saved_model);
  }
  if (is_missing) return ClaimDeletedFile(folder, entry.name);
  if (IsLeftover(folder, entry, mention)) return Claim{};
  if (entry.type == EntryType::kFolder) return std::nullopt;
  if (mention != Mention::kNamed && IsCacheBlob(folder, entry.name)) return Claim{};
  if (auto source = folder.Derived<FolderModels>().ModelOf(entry.name)) return ClaimFor(std::move(source));
  // Someone who names a file of an unknown ending may well have named a graph.
  if (mention == Mention::kNamed && entry.type == EntryType::kFile && !entry.name.ends_with(".meta")) {
    return ClaimFor(folder.FileModel(kMessageKind, entry.name));
  }
  if (entry.name.ends_with(".meta") || entry.name.ends_with(".index")) return Claim{.is_lookalike = true};
  if (ExtensionOf(entry.name) == ".bytes" && IsLfsPointer(folder.tree().HeadOf(folder.PathOf(entry.name), 4096))) {
    return Claim{.why_unread = "it is a Git LFS pointer"};
  }
  return std::nullopt;
}

}  // namespace modellint
