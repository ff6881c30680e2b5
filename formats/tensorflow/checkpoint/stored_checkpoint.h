#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/tree.h"
#include "formats/tensorflow/checkpoint/extent.h"
#include "model/dtype.h"
#include "model/file_fault.h"
#include "model/model_options.h"
#include "model/place.h"
#include "model/shape.h"
#include "model/value_scan.h"

// What the files of a V1 or V2 checkpoint hold, and what is wrong with them.
namespace modellint {

struct StoredTensor;

struct StoredSlice {
  std::span<const Extent> extents;
  const StoredTensor* piece = nullptr;  // Its data; null if the checkpoint lacks it.
};

// A tensor, or the data of one slice. Small and flat, as a checkpoint can hold millions.
struct StoredTensor {
  std::string_view name{};                // For a slice's data, its key.
  std::span<const int64_t> dims{};        // Of the whole, however it is sliced.
  std::span<const StoredSlice> slices{};  // Empty if it is stored whole.
  int64_t size = 0;                       // Bytes of data, in all its slices.
  int64_t offset = 0;
  DataType dtype = tensorflow::DT_INVALID;
  int32_t shard = 0;
  uint32_t masked_crc = 0;

  Shape shape() const { return Shape(std::vector<int64_t>(dims.begin(), dims.end())); }
};

struct CheckpointFault {
  enum class Kind {
    kMissingFile,
    kCorruptTable,
    kBadEntry,
    kTruncatedShard,
    kChecksumMismatch,
    kLeftoverData,
    kBadObjectGraph,
    kSliceRank,
    kSliceBounds,
    kSliceShape,
    kSliceInconsistent,
    kSliceOverlap,
    kSliceGap,
    kSliceCannotRejoin,
  };

  Kind kind;
  Fault fault;

  bool harmless() const { return kind == Kind::kLeftoverData || kind == Kind::kSliceCannotRejoin; }
};

// Reading stops at the first broken layer: the table, its entries, the shards.
struct StoredCheckpoint {
  enum class Format { kNone, kV1, kV2 };

  const Tree* tree = nullptr;
  Format format = Format::kNone;
  std::string prefix;
  std::vector<std::string> files;  // Those that exist. V2: the index, then the shards in order.
  bool big_endian = false;
  std::deque<StoredTensor> tensors;  // Sorted by name.
  std::deque<StoredTensor> pieces;   // The data of slices.
  // Of each floating-point piece, and each tensor that is not all finite. Empty if the data was not read.
  std::unordered_map<const StoredTensor*, ValueScan> scans;
  std::vector<CheckpointFault> faults;
  std::vector<FileFault> file_faults;
  std::unique_ptr<std::pmr::monotonic_buffer_resource> memory = std::make_unique<std::pmr::monotonic_buffer_resource>();

  bool sound() const;
  // The first tensor whose name is not less than `name`, or null.
  const StoredTensor* LowerBound(std::string_view name) const;
  const StoredTensor* Find(std::string_view name) const;
  // The file that holds the data of a V2 tensor or piece, once all shards are known to exist.
  const std::string& ShardOf(const StoredTensor& tensor) const { return files[static_cast<size_t>(tensor.shard) + 1]; }

  void AddFault(CheckpointFault::Kind kind, const std::string& file, std::string_view subject, std::string message);

  // Copies that live as long as the checkpoint.
  template <typename T>
  std::span<const T> Keep(std::span<const T> values) {
    T* copy = static_cast<T*>(memory->allocate(values.size_bytes(), alignof(T)));
    std::uninitialized_copy(values.begin(), values.end(), copy);
    return {copy, values.size()};
  }
  std::string_view Keep(std::string_view text) { return {Keep<char>(text).data(), text.size()}; }
};

// Reads the checkpoint with this prefix. From ReadDepth::kChecksums on, checks every checksum and scans the values in
// the same pass; at kPromises, opens no V2 shard.
// The format is kNone, without a fault, if no file belongs to the prefix.
StoredCheckpoint ReadCheckpoint(const Tree& tree, const std::string& prefix, ReadDepth depth);

}  // namespace modellint
