#include "formats/tensorflow/checkpoint/stored_checkpoint.h"

#include <algorithm>
#include <utility>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/tensorflow/checkpoint/checkpoint_files.h"
#include "formats/tensorflow/checkpoint/checkpoint_names.h"
#include "formats/tensorflow/checkpoint/v1_checkpoint.h"
#include "formats/tensorflow/checkpoint/v2_index.h"
#include "formats/tensorflow/checkpoint/v2_shards.h"
#include "model/file_evidence.h"

namespace modellint {
namespace {

using CheckpointFaultKind = CheckpointFault::Kind;

// Where the data of a V2 shard ends, by the index.
uint64_t BytesOfShard(const StoredCheckpoint& stored, int shard) {
  uint64_t end = 0;
  for (const auto* entries : {&stored.tensors, &stored.pieces}) {
    for (const StoredTensor& entry : *entries) {
      if (entry.shard != shard || !entry.slices.empty()) continue;
      end = std::max(end, static_cast<uint64_t>(entry.offset) + static_cast<uint64_t>(entry.size));
    }
  }
  return end;
}

// A file beside the index that has the missing shard's size, and belongs to no checkpoint. Empty if there is none.
std::string FindRenamedShard(const StoredCheckpoint& stored, int shard) {
  const uint64_t bytes = BytesOfShard(stored, shard);
  const std::string folder = FolderOf(stored.prefix);
  const Listing listing = stored.tree->EntriesOf(folder);
  for (const FolderEntry& entry : listing) {
    const bool is_alike = entry.name.starts_with(NameOf(stored.prefix)) || Contains(ToLower(entry.name), "data");
    if (bytes == 0 || !is_alike || entry.name.ends_with(".index") || entry.name.ends_with(".meta")) continue;
    const std::optional<ShardName> other = ParseDataShardName(entry.name);
    if (other && listing.Find(std::string(other->prefix) + ".index") != nullptr) continue;
    const Result<File> file = stored.tree->Open(JoinPath(folder, entry.name));
    if (file && file->size() == bytes) return entry.name;
  }
  return "";
}

// Takes the shards of the set with this count, and reports those that it lacks.
void ClaimShardSet(const ShardSets& sets, int count, std::string_view infix, const std::string& asking_file,
                   StoredCheckpoint& stored) {
  static const ShardSet none;
  const ShardSet& present = sets.contains(count) ? sets.at(count) : none;
  for (const auto& [index, path] : present) stored.files.push_back(path);
  const auto missing = static_cast<size_t>(count) - present.size();
  if (missing == 0) return;
  int first = 0;
  while (present.contains(first)) ++first;
  const std::string name = fmt::format("{}{}{:05}-of-{:05}", NameOf(stored.prefix), infix, first, count);
  stored.AddFault(CheckpointFaultKind::kMissingFile, asking_file, name,
                  missing == 1 ? fmt::format("the checkpoint's shard '{}' is missing", name)
                               : fmt::format("{} of the checkpoint's {} shards are missing, the first being '{}'",
                                             missing, count, name));
  const std::string renamed = stored.format == StoredCheckpoint::Format::kV2 ? FindRenamedShard(stored, first) : "";
  if (renamed.empty()) return;
  Fault& fault = stored.faults.back().fault;
  fault.message += fmt::format("; '{}' has the right size", renamed);
  fault.help = fmt::format("if that is the shard, rename it to '{}'", name);
}

void ReportLeftovers(const CheckpointFiles& found, const ShardSets& sets, int count, StoredCheckpoint& stored) {
  for (const std::string& path : found.temporaries) {
    stored.AddFault(CheckpointFaultKind::kLeftoverData, stored.tree->IsFile(path) ? path : stored.files.front(),
                    NameOf(path), fmt::format("'{}' was left behind by an interrupted save", NameOf(path)));
  }
  for (const auto& [other_count, shards] : sets) {
    if (other_count == count) continue;
    const std::string& path = shards.begin()->second;
    const std::string more = shards.size() > 1 ? fmt::format(" and {} more are", shards.size() - 1) : " is";
    stored.AddFault(CheckpointFaultKind::kLeftoverData, path, NameOf(path),
                    fmt::format("'{}'{} from another save: the checkpoint's shard count is {}, not {}", NameOf(path),
                                more, count, other_count));
  }
}

void ReadV2Files(const CheckpointFiles& found, ReadDepth depth, StoredCheckpoint& stored) {
  stored.format = StoredCheckpoint::Format::kV2;
  stored.files.push_back(found.index);
  const int shard_count = ReadV2Index(found.index, stored);
  if (!stored.sound()) return;
  ClaimShardSet(found.data_shards, shard_count, ".data-", found.index, stored);
  if (stored.sound() && depth > ReadDepth::kPromises) VerifyV2Shards(depth >= ReadDepth::kChecksums, stored);
  if (stored.sound()) ReportLeftovers(found, found.data_shards, shard_count, stored);
}

// No V1 file says how many there are, so the names decide: a complete set if there is one.
int V1ShardCount(const ShardSets& sets) {
  const auto complete =
      std::ranges::find_if(sets, [](const auto& set) { return set.second.size() == static_cast<size_t>(set.first); });
  return (complete != sets.end() ? complete : sets.begin())->first;
}

void ReadV1Files(const CheckpointFiles& found, ReadDepth depth, StoredCheckpoint& stored) {
  stored.format = StoredCheckpoint::Format::kV1;
  int shard_count = 1;
  if (found.v1_file.empty()) {
    shard_count = V1ShardCount(found.v1_shards);
    ClaimShardSet(found.v1_shards, shard_count, "-", found.v1_shards.at(shard_count).begin()->second, stored);
  } else {
    stored.files.push_back(found.v1_file);
  }
  if (stored.sound()) ReadV1Tables(depth >= ReadDepth::kChecksums, stored);
  if (stored.sound()) ReportLeftovers(found, found.v1_shards, shard_count, stored);
}

void ReportMissingIndex(const CheckpointFiles& found, StoredCheckpoint& stored) {
  stored.format = StoredCheckpoint::Format::kV2;
  for (const auto& [index, path] : found.data_shards.begin()->second) stored.files.push_back(path);
  const std::string index = std::string(NameOf(stored.prefix)) + ".index";
  stored.AddFault(
      CheckpointFaultKind::kMissingFile, stored.files.front(), index,
      fmt::format("'{}' is missing, and without it nothing in '{}' can be read", index, NameOf(stored.files.front())));
  const std::string folder = FolderOf(stored.prefix);
  const Listing listing = stored.tree->EntriesOf(folder);
  for (const FolderEntry& entry : listing.StartingWith(index)) {
    if (Contains(entry.name, ".tempstate") || !HasTableMagic(*stored.tree, JoinPath(folder, entry.name))) continue;
    stored.faults.back().fault.help = fmt::format("if '{}' is the index, rename it to '{}'", entry.name, index);
    break;
  }
}

}  // namespace

bool StoredCheckpoint::sound() const {
  return format != Format::kNone && file_faults.empty() && std::ranges::all_of(faults, &CheckpointFault::harmless);
}

const StoredTensor* StoredCheckpoint::LowerBound(std::string_view name) const {
  const auto found = std::ranges::lower_bound(tensors, name, {}, &StoredTensor::name);
  return found == tensors.end() ? nullptr : &*found;
}

const StoredTensor* StoredCheckpoint::Find(std::string_view name) const {
  const StoredTensor* found = LowerBound(name);
  return found != nullptr && found->name == name ? found : nullptr;
}

void StoredCheckpoint::AddFault(CheckpointFault::Kind kind, const std::string& file, std::string_view subject,
                                std::string message) {
  faults.push_back({kind, {InFile(file), std::string(subject), std::move(message)}});
}

StoredCheckpoint ReadCheckpoint(const Tree& tree, const std::string& prefix, ReadDepth depth) {
  StoredCheckpoint stored;
  stored.tree = &tree;
  stored.prefix = prefix;
  const CheckpointFiles found = FindCheckpointFiles(tree, prefix);
  const bool seems_whole = !found.v1_file.empty() || (!found.index.empty() && !found.data_shards.empty());
  if (auto closed = seems_whole ? std::nullopt : ExplainClosedFolder(tree, prefix + ".index")) {
    stored.format = StoredCheckpoint::Format::kV2;
    stored.files.push_back(closed->fault.place.file);
    stored.file_faults.push_back(std::move(*closed));
  } else if (!found.index.empty()) {
    ReadV2Files(found, depth, stored);
  } else if (!found.v1_file.empty() || !found.v1_shards.empty()) {
    ReadV1Files(found, depth, stored);
  } else if (!found.data_shards.empty()) {
    ReportMissingIndex(found, stored);
  }
  return stored;
}

}  // namespace modellint
