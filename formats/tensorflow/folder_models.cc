#include "formats/tensorflow/folder_models.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/byte_reader.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "formats/tensorflow/checkpoint/checkpoint_names.h"
#include "formats/tensorflow/file_names.h"
#include "formats/tensorflow/sniff.h"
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

std::string HeadOfFile(const std::string& path, uint64_t count) {
  const Result<File> file = File::Open(path);
  if (!file) return "";
  Result<std::string> head = file->Read(0, count);
  return head ? std::move(*head) : "";
}

// A first row with the empty key and a SavedTensorSlices with `meta`: what is left of a V1 file that was cut short.
bool BeginsLikeV1(const std::string& path) {
  const std::string head = HeadOfFile(path, 16);
  ByteReader reader(head);
  return reader.Fixed<uint16_t>() == 0 && reader.Varint() > 2 && reader.Fixed<uint8_t>() == '\n';
}

}  // namespace

FolderModels::FolderModels(std::string folder, std::vector<FolderEntry> entries)
    : folder_(std::move(folder)), entries_(std::move(entries)) {
  for (const FolderEntry& entry : entries_) {
    if (entry.type == EntryType::kFolder) continue;
    if (const auto shard = ParseDataShardName(entry.name)) first_data_shard_.emplace(shard->prefix, entry.name);
    if (const auto shard = ParseV1ShardName(entry.name)) v1_shards_[std::string(shard->prefix)].push_back(entry.name);
  }
}

bool FolderModels::Has(const std::string& name) const {
  const auto found = std::ranges::lower_bound(entries_, name, {}, &FolderEntry::name);
  return found != entries_.end() && found->name == name && found->type != EntryType::kFolder;
}

std::string FolderModels::PathOf(std::string_view name) const { return JoinPath(folder_, name); }

// Unity, for one, keeps a text file of this ending beside every other file.
std::optional<std::string> FolderModels::MetaGraphFileOf(const std::string& prefix) const {
  if (!Has(prefix + ".meta")) return std::nullopt;
  std::string path = PathOf(prefix + ".meta");
  std::string head = HeadOfFile(path, 4096);
  if (head.empty() || !LooksLikeText(head)) return path;
  NormalizeText(head);
  const bool may_be_graph = IsLfsPointer(head) || Trim(head).starts_with('<') || SniffText(head) != nullptr ||
                            DeclaredTypeName(head).has_value();
  return may_be_graph ? std::optional(std::move(path)) : std::nullopt;
}

std::optional<std::string> FolderModels::V1FileOf(const std::string& prefix, bool has_meta_graph) const {
  const bool named_like_one = Contains(prefix, "ckpt");
  const auto is_v1 = [&](const std::string& name) {
    const std::string path = PathOf(name);
    return HasTableMagic(path) || (named_like_one && has_meta_graph) ||
           ((named_like_one || has_meta_graph) && BeginsLikeV1(path));
  };
  const bool is_other = std::ranges::find(kNeverCheckpoints, ExtensionOf(prefix)) != kNeverCheckpoints.end();
  if (Has(prefix) && !is_other && is_v1(prefix)) return PathOf(prefix);
  const auto shards = v1_shards_.find(prefix);
  if (shards == v1_shards_.end() || !std::ranges::any_of(shards->second, is_v1)) return std::nullopt;
  return PathOf(shards->second.front());
}

std::optional<ModelSource> FolderModels::FindCheckpoint(const std::string& prefix) const {
  const std::optional<std::string> meta_graph = MetaGraphFileOf(prefix);
  const auto shard = first_data_shard_.find(prefix);
  const std::string index = PathOf(prefix + ".index");
  std::optional<std::string> file;
  if (Has(prefix + ".index") && (meta_graph || shard != first_data_shard_.end() || HasTableMagic(index))) {
    file = index;
  } else if (shard != first_data_shard_.end()) {
    file = PathOf(shard->second);
  } else {
    file = V1FileOf(prefix, meta_graph.has_value());
  }
  if (file) {
    const std::string path = prefix.empty() && folder_ == "." ? "./" : PathOf(prefix);
    return ModelSource{ModelKind::kCheckpoint, path, meta_graph.value_or(*file), path};
  }
  if (meta_graph) return ModelSource{ModelKind::kMetaGraph, *meta_graph, *meta_graph};
  return std::nullopt;
}

std::optional<ModelSource> FolderModels::CheckpointOf(std::string_view prefix) const {
  auto known = checkpoints_.find(prefix);
  if (known == checkpoints_.end()) known = checkpoints_.emplace(prefix, FindCheckpoint(std::string(prefix))).first;
  return known->second;
}

std::optional<ModelSource> FolderModels::ModelOf(const std::string& name) const {
  const auto alone = [&](ModelKind kind) { return ModelSource{kind, PathOf(name), PathOf(name)}; };
  if (const auto shard = ParseDataShardName(name)) return CheckpointOf(shard->prefix);
  if (const auto shard = ParseV1ShardName(name)) return CheckpointOf(shard->prefix);
  if (name.ends_with(".index") || name.ends_with(".meta")) {
    const std::string prefix = name.substr(0, name.rfind('.'));
    return name.ends_with(".index") || MetaGraphFileOf(prefix) ? CheckpointOf(prefix) : std::nullopt;
  }
  const std::string extension = ExtensionOf(name);
  if (extension == ".tflite") return alone(ModelKind::kTflite);
  if (extension == ".flags" || extension == ".sh") return alone(ModelKind::kConverterCommand);
  if (extension == ".pb" || extension == ".graphdef" || extension == ".meta" || HasTextExtension(name)) {
    return alone(ModelKind::kMessage);
  }
  if (name == "checkpoint" && !HasTableMagic(PathOf(name))) return alone(ModelKind::kCheckpointState);
  return V1FileOf(name, MetaGraphFileOf(name).has_value()) ? CheckpointOf(name) : std::nullopt;
}

bool FolderModels::IsLeftover(const FolderEntry& entry) const {
  if (entry.type != EntryType::kFolder) return Contains(entry.name, ".tempstate");
  const size_t temp = entry.name.rfind("_temp");
  if (temp == std::string::npos) return false;
  const auto inside = ListFolder(PathOf(entry.name));
  return inside && std::ranges::all_of(*inside, [](const FolderEntry& part) { return part.name.starts_with("part"); });
}

}  // namespace modellint
