#include "formats/tensorflow/checkpoint/v2_index.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "base/path.h"
#include "base/text.h"
#include "formats/tensorflow/checkpoint/checkpoint_table.h"
#include "model/protobuf/protobuf_compat.h"
#include "model/protobuf/wire.h"
#include "proto/checkpoint.pb.h"

namespace modellint {
namespace {

// Takes a varint field if it comes next. An absent one is 0.
[[gnu::always_inline]] inline uint64_t TakePlainVarint(WireFields& fields, int number) {
  return fields.NextIf(number, WireType::kVarint) ? fields.integer() : 0;
}

bool DecodePlainShape(std::string_view bytes, std::vector<int64_t>& dims) {
  using tensorflow::TensorShapeProto;
  WireFields shape(bytes);
  while (shape.NextIf(TensorShapeProto::kDimFieldNumber, WireType::kBytes)) {
    WireFields dim(shape.body());
    const auto size = static_cast<int64_t>(TakePlainVarint(dim, TensorShapeProto::Dim::kSizeFieldNumber));
    if (size < 0 || !dim.rest().empty()) return false;
    dims.push_back(size);
  }
  return shape.rest().empty();
}

// Decodes an unsliced entry as TensorFlow writes it, several times faster than protobuf. False for any other bytes.
bool DecodePlainEntry(std::string_view bytes, StoredTensor& entry, std::vector<int64_t>& dims) {
  using tensorflow::BundleEntryProto;
  constexpr uint64_t kMost32 = std::numeric_limits<int32_t>::max();
  constexpr uint64_t kMost64 = std::numeric_limits<int64_t>::max();
  WireFields fields(bytes);
  const uint64_t dtype = TakePlainVarint(fields, BundleEntryProto::kDtypeFieldNumber);
  if (!fields.NextIf(BundleEntryProto::kShapeFieldNumber, WireType::kBytes)) return false;
  const std::string_view shape = fields.body();
  const uint64_t shard = TakePlainVarint(fields, BundleEntryProto::kShardIdFieldNumber);
  const uint64_t offset = TakePlainVarint(fields, BundleEntryProto::kOffsetFieldNumber);
  const uint64_t size = TakePlainVarint(fields, BundleEntryProto::kSizeFieldNumber);
  if (!fields.NextIf(BundleEntryProto::kCrc32CFieldNumber, WireType::kFixed32) || !fields.rest().empty()) return false;
  const auto crc = static_cast<uint32_t>(fields.integer());
  if (dtype > kMost32 || shard > kMost32 || offset > kMost64 || size > kMost64) return false;
  if (!DecodePlainShape(shape, dims)) return false;
  entry.dtype = static_cast<DataType>(dtype);
  entry.shard = static_cast<int32_t>(shard);
  entry.offset = static_cast<int64_t>(offset);
  entry.size = static_cast<int64_t>(size);
  entry.masked_crc = crc;
  return true;
}

class V2IndexReader {
 public:
  V2IndexReader(const std::string& path, StoredCheckpoint& stored) : path_(path), stored_(stored) {}

  int Read() {
    const bool whole = VisitCheckpointTable(path_, stored_, [this](std::string_view key, std::string_view value) {
      if (key.empty()) {
        ReadHeader(value);
      } else if (shard_count_ > 0) {
        ReadEntry(key, value);
      }
      return true;
    });
    if (whole && !has_header_) AddHeaderFault("has no header entry");
    return shard_count_;
  }

 private:
  void AddHeaderFault(std::string_view predicate) {
    stored_.AddFault(CheckpointFault::Kind::kBadEntry, path_, NameOf(path_),
                     fmt::format("'{}' {}", NameOf(path_), predicate));
  }

  void ReadHeader(std::string_view bytes) {
    has_header_ = true;
    tensorflow::BundleHeaderProto header;
    if (!ParseBinary(bytes, header)) return AddHeaderFault("has a header that is no BundleHeaderProto");
    if (header.num_shards() < 1) return AddHeaderFault(fmt::format("claims to have {} shards", header.num_shards()));
    if (const auto problem = CheckpointVersionProblem(header.version())) return AddHeaderFault(*problem);
    shard_count_ = header.num_shards();
    stored_.big_endian = header.endianness() == tensorflow::BundleHeaderProto::BIG;
  }

  void ReadEntry(std::string_view key, std::string_view bytes) {
    StoredTensor entry{.name = stored_.Keep(key)};
    dims_.clear();
    std::optional<std::string> problem = DecodePlainEntry(bytes, entry, dims_)
                                             ? StoredTypeProblem(entry.dtype, dims_, false)
                                             : DecodeAnyEntry(bytes, entry);
    entry.dims = stored_.Keep<int64_t>(dims_);
    if (!problem && entry.slices.empty()) problem = LocationProblem(entry);
    if (problem) {
      stored_.AddFault(CheckpointFault::Kind::kBadEntry, path_, TensorNameInKey(key),
                       fmt::format("{} {}", DescribeStoredKey(key), *problem));
    } else {
      (IsSliceKey(key) ? stored_.pieces : stored_.tensors).push_back(entry);
    }
  }

  std::optional<std::string> DecodeAnyEntry(std::string_view bytes, StoredTensor& entry) {
    tensorflow::BundleEntryProto proto;
    if (!ParseBinary(bytes, proto)) return "has an entry that is no BundleEntryProto";
    dims_.clear();
    for (const auto& dim : proto.shape().dim()) dims_.push_back(dim.size());
    entry.dtype = proto.dtype();
    if (proto.slices().empty()) {
      entry.shard = proto.shard_id();
      entry.offset = proto.offset();
      entry.size = proto.size();
      entry.masked_crc = proto.crc32c();
    } else if (IsSliceKey(entry.name)) {
      return "is itself sliced";
    } else {
      LinkSlices(proto, entry);
    }
    return StoredTypeProblem(entry.dtype, dims_, proto.shape().unknown_rank());
  }

  // Slice keys sort before all names, so the pieces have been read.
  void LinkSlices(const tensorflow::BundleEntryProto& proto, StoredTensor& entry) {
    const std::string prefix = SliceKeyPrefix(entry.name);
    const auto first = std::ranges::lower_bound(stored_.pieces, std::string_view(prefix), {}, &StoredTensor::name);
    const auto last = std::partition_point(first, stored_.pieces.end(),
                                           [&](const StoredTensor& piece) { return piece.name.starts_with(prefix); });
    const auto suffix_of = [&](const StoredTensor& piece) { return piece.name.substr(prefix.size()); };
    std::vector<StoredSlice> slices;
    slices.reserve(proto.slices_size());
    for (const auto& listed : proto.slices()) {
      StoredSlice slice{.extents = stored_.Keep<Extent>(ExtentsOf(listed))};
      const std::string suffix = SliceKeySuffix(slice.extents);
      const auto found = std::ranges::lower_bound(first, last, std::string_view(suffix), {}, suffix_of);
      if (found != last && suffix_of(*found) == suffix) {
        slice.piece = &*found;
        entry.size += std::min(found->size, std::numeric_limits<int64_t>::max() - entry.size);
      }
      slices.push_back(slice);
    }
    entry.slices = stored_.Keep<StoredSlice>(slices);
  }

  std::optional<std::string> LocationProblem(const StoredTensor& entry) const {
    if (entry.shard < 0 || entry.shard >= shard_count_) {
      return fmt::format("is said to be in shard {}, but the checkpoint has {}, numbered from 0", entry.shard,
                         Counted(shard_count_, "shard"));
    }
    if (entry.offset < 0) return fmt::format("is said to start at byte {}", entry.offset);
    if (entry.size < 0) return fmt::format("is said to take {} bytes", entry.size);
    if (entry.dtype == tensorflow::DT_VARIANT && stored_.big_endian) {
      return "is a variant, which TensorFlow cannot read from a big-endian checkpoint";
    }
    const int64_t width = ByteWidth(entry.dtype);
    if (width == 0) return std::nullopt;
    int64_t needed = 0;
    const bool overflows = __builtin_mul_overflow(ElementCount(entry.dims).value_or(0), width, &needed);
    if (!overflows && needed == entry.size) return std::nullopt;
    return fmt::format("is stored in {}, but {} {} takes {}", Counted(entry.size, "byte"), TypeName(entry.dtype),
                       entry.shape().ToString(), overflows ? "more than any file holds" : std::to_string(needed));
  }

  const std::string& path_;
  StoredCheckpoint& stored_;
  bool has_header_ = false;
  int shard_count_ = 0;  // 0 without a usable header.
  std::vector<int64_t> dims_;
};

}  // namespace

int ReadV2Index(const std::string& path, StoredCheckpoint& stored) { return V2IndexReader(path, stored).Read(); }

}  // namespace modellint
