#include "formats/tensorflow/checkpoint/v2_shards.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/crc32c.h"
#include "base/file_window.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/tensorflow/checkpoint/checkpoint_table.h"
#include "formats/tensorflow/checkpoint/string_checksum.h"
#include "model/file_evidence.h"

namespace modellint {
namespace {

using ShardEntries = std::span<const StoredTensor* const>;

uint64_t EntrySize(const StoredTensor& entry) { return static_cast<uint64_t>(entry.size); }
uint64_t EntryEnd(const StoredTensor& entry) { return static_cast<uint64_t>(entry.offset) + EntrySize(entry); }

// What was read of one entry, or of one part of it.
struct EntryReading {
  const StoredTensor* entry = nullptr;
  uint64_t size = 0;
  std::optional<uint32_t> crc = 0;  // Nothing if the framing is broken.
  ValueScan scan{};

  bool intact() const { return crc && MaskCrc32c(*crc) == entry->masked_crc; }
};

// Neighbouring entries, or one part of a large one.
struct VerifyTask {
  ShardEntries entries;
  uint64_t skip = 0;                     // Where the part starts in its entry.
  std::vector<EntryReading> readings{};  // Only those that there is more to say about.
  std::optional<Error> error{};
};

bool IsSplitAcrossTasks(const StoredTensor& entry) {
  return EntrySize(entry) > kBytesPerTask && ByteWidth(entry.dtype) != 0;
}

void PlanVerifyTasks(ShardEntries entries, std::vector<VerifyTask>& tasks) {
  constexpr size_t kEntriesPerTask = 4096;
  while (!entries.empty()) {
    const StoredTensor& first = *entries.front();
    size_t count = 1;
    if (IsSplitAcrossTasks(first)) {
      for (uint64_t skip = 0; skip < EntrySize(first); skip += kBytesPerTask) tasks.push_back({entries.first(1), skip});
    } else {
      const uint64_t limit = static_cast<uint64_t>(first.offset) + kBytesPerTask;
      while (count < std::min(entries.size(), kEntriesPerTask) && EntryEnd(*entries[count]) <= limit) ++count;
      tasks.push_back({entries.first(count)});
    }
    entries = entries.subspan(count);
  }
}

EntryReading ReadEntryBytes(const StoredTensor& entry, uint64_t skip, bool big_endian, FileWindow& window) {
  if (ByteWidth(entry.dtype) == 0) return {&entry, EntrySize(entry), StringChecksum(entry, big_endian, window)};
  EntryReading reading{&entry, std::min(EntrySize(entry) - skip, kBytesPerTask)};
  uint32_t crc = 0;
  window.ForEachPart(static_cast<uint64_t>(entry.offset) + skip, reading.size, [&](std::string_view part) {
    reading.scan.Append(ScanAndChecksum(entry.dtype, part, big_endian, crc));
  });
  reading.crc = crc;
  return reading;
}

// Each task opens its shard, so that a checkpoint can have more shards than a process can have open files.
void RunVerifyTask(const StoredCheckpoint& stored, VerifyTask& task) {
  const auto file = stored.tree->Open(stored.ShardOf(*task.entries.front()));
  if (!file) {
    task.error = file.error();
    return;
  }
  uint64_t end = 0;
  for (const StoredTensor* entry : task.entries) end = std::max(end, EntryEnd(*entry));
  FileWindow window(*file, end);
  for (const StoredTensor* entry : task.entries) {
    const EntryReading reading = ReadEntryBytes(*entry, task.skip, stored.big_endian, window);
    if (reading.size != EntrySize(*entry) || !reading.intact() || !reading.scan.all_finite() ||
        IsSliceKey(entry->name)) {
      task.readings.push_back(reading);
    }
  }
  task.error = window.error();
}

std::vector<EntryReading> JoinEntryParts(std::span<const VerifyTask> tasks) {
  std::vector<EntryReading> whole;
  for (const VerifyTask& task : tasks) {
    for (const EntryReading& reading : task.readings) {
      if (task.skip == 0) {
        whole.push_back(reading);
      } else {
        whole.back().crc = CombineCrc32c(whole.back().crc.value_or(0), reading.crc.value_or(0), reading.size);
        whole.back().scan.Append(reading.scan);
      }
    }
  }
  return whole;
}

// Of the entries' tensors, each once.
std::vector<std::string> TensorNamesOfEntries(ShardEntries entries) {
  std::vector<std::string> names;
  for (const StoredTensor* entry : entries) names.push_back(TensorNameInKey(entry->name));
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

class BundleVerifier {
 public:
  BundleVerifier(bool read_data, StoredCheckpoint& stored) : read_data_(read_data), stored_(stored) {}

  void Verify() {
    SortEntries();
    for (Shard& shard : shards_) Plan(shard);
    ParallelFor(tasks_.size(), [this](size_t i) { RunVerifyTask(stored_, tasks_[i]); });
    for (const Shard& shard : shards_) Conclude(shard);
    if (!stored_.sound()) return;
    for (const Shard& shard : shards_) CheckTail(shard);
  }

 private:
  struct Shard {
    std::string path;
    std::vector<const StoredTensor*> entries{};  // By offset.
    uint64_t size = 0;
    uint64_t used = 0;  // Where its last entry ends.
    size_t first_task = 0;
    size_t task_count = 0;
  };

  void SortEntries() {
    for (const std::string& path : std::span(stored_.files).subspan(1)) shards_.push_back({path});
    for (const auto* list : {&stored_.pieces, &stored_.tensors}) {
      for (const StoredTensor& entry : *list) {
        if (entry.slices.empty()) shards_[static_cast<size_t>(entry.shard)].entries.push_back(&entry);
      }
    }
    for (Shard& shard : shards_) {
      if (!std::ranges::is_sorted(shard.entries, {}, &StoredTensor::offset)) {
        std::ranges::stable_sort(shard.entries, {}, &StoredTensor::offset);
      }
    }
  }

  void Plan(Shard& shard) {
    const auto file = stored_.tree->Open(shard.path);
    if (!file) return stored_.file_faults.push_back(Unreadable(shard.path, file.error()));
    shard.size = file->size();
    uint64_t claimed = 0;
    for (const StoredTensor* entry : shard.entries) {
      shard.used = std::max(shard.used, EntryEnd(*entry));
      claimed += EntrySize(*entry);
    }
    if (shard.used > shard.size) return ReportTruncation(shard);
    if (claimed / kMaxShardReuse > shard.size) {
      return stored_.AddFault(CheckpointFault::Kind::kBadEntry, stored_.files.front(), NameOf(shard.path),
                              fmt::format("the entries share the bytes of '{}' past the limit of {} times over",
                                          NameOf(shard.path), kMaxShardReuse));
    }
    if (!read_data_) std::erase_if(shard.entries, [](const auto* entry) { return entry->name != kObjectGraphKey; });
    shard.first_task = tasks_.size();
    PlanVerifyTasks(shard.entries, tasks_);
    shard.task_count = tasks_.size() - shard.first_task;
  }

  void Conclude(const Shard& shard) {
    const auto tasks = std::span(tasks_).subspan(shard.first_task, shard.task_count);
    for (const VerifyTask& task : tasks) {
      if (task.error) return stored_.file_faults.push_back(Unreadable(shard.path, *task.error));
    }
    std::vector<const StoredTensor*> damaged;
    for (const EntryReading& reading : JoinEntryParts(tasks)) {
      if (!reading.intact()) {
        damaged.push_back(reading.entry);
      } else if (reading.scan.values > 0 && (IsSliceKey(reading.entry->name) || !reading.scan.all_finite())) {
        stored_.scans.emplace(reading.entry, reading.scan);
      }
    }
    if (damaged.empty() || ExplainedByFile(shard)) return;
    ReportMismatch(shard, damaged);
    if (const auto file = stored_.tree->Open(shard.path)) BlameTextDecoding(*file, stored_.faults.back().fault);
  }

  // What happened to the file as a whole says more than what it does to the tensors.
  bool ExplainedByFile(const Shard& shard) {
    const auto file = stored_.tree->Open(shard.path);
    auto damage = file ? ExplainDamage(*file) : std::nullopt;
    if (damage) stored_.file_faults.push_back(std::move(*damage));
    return damage.has_value();
  }

  void ReportTruncation(const Shard& shard) {
    if (ExplainedByFile(shard)) return;
    std::vector<const StoredTensor*> lost = shard.entries;
    std::erase_if(lost, [&](const StoredTensor* entry) { return EntryEnd(*entry) <= shard.size; });
    stored_.AddFault(CheckpointFault::Kind::kTruncatedShard, shard.path, NameOf(shard.path),
                     fmt::format("'{}' has {}, but the index needs {}, so {} cannot be read", NameOf(shard.path),
                                 Counted(static_cast<int64_t>(shard.size), "byte"), shard.used,
                                 QuotedList(TensorNamesOfEntries(lost), 3)));
  }

  void ReportMismatch(const Shard& shard, ShardEntries damaged) {
    const StoredTensor& first = *damaged.front();
    if (damaged.size() == 1) {
      return stored_.AddFault(CheckpointFault::Kind::kChecksumMismatch, shard.path, TensorNameInKey(first.name),
                              fmt::format("{} ({} at offset {}) fails its checksum, so TensorFlow cannot read it",
                                          DescribeStoredKey(first.name), Counted(first.size, "byte"), first.offset));
    }
    const bool most = 2 * damaged.size() > shard.entries.size();
    stored_.AddFault(CheckpointFault::Kind::kChecksumMismatch, shard.path, NameOf(shard.path),
                     fmt::format("{} of the {} tensors in '{}' fail their checksums ({}){}", damaged.size(),
                                 shard.entries.size(), NameOf(shard.path), QuotedList(TensorNamesOfEntries(damaged), 3),
                                 most ? "; the shard may be from another save than the index" : ""));
  }

  void CheckTail(const Shard& shard) {
    if (shard.used == shard.size) return;
    const auto file = stored_.tree->Open(shard.path);
    if (!file) return stored_.file_faults.push_back(Unreadable(shard.path, file.error()));
    FileWindow window(*file, shard.size);
    for (uint64_t offset = shard.used; offset < shard.size; offset += FileWindow::kBytes) {
      if (window.At(offset, shard.size - offset).find_first_not_of('\0') != std::string_view::npos) {
        return stored_.AddFault(CheckpointFault::Kind::kLeftoverData, shard.path, NameOf(shard.path),
                                fmt::format("'{}' goes on for {} after its last tensor", NameOf(shard.path),
                                            HumanBytes(shard.size - shard.used)));
      }
      if (const auto& error = window.error()) return stored_.file_faults.push_back(Unreadable(shard.path, *error));
    }
  }

  bool read_data_;
  StoredCheckpoint& stored_;
  std::vector<Shard> shards_;
  std::vector<VerifyTask> tasks_;
};

}  // namespace

void VerifyV2Shards(bool read_data, StoredCheckpoint& stored) { BundleVerifier(read_data, stored).Verify(); }

}  // namespace modellint
