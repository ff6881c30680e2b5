#include <bit>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "base/crc32c.h"
#include "model/protobuf/protobuf_compat.h"
#include "proto/checkpoint.pb.h"
#include "tests/support/checkpoint_text.h"
#include "tests/support/encoders.h"

namespace modellint {
namespace {

// Fields that the text sets replace the message's; a shape is replaced as a whole.
template <typename Message>
Status MergeChanges(const std::string& text, Message& message) {
  if (text.empty()) return {};
  Message changes;
  if (TextParseError error; !ParseText(text, changes, error)) return Fail("in '{}': {}", text, error.message);
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  Message::GetReflection()->ListFields(changes, &fields);
  for (const auto* field : fields) Message::GetReflection()->ClearField(&message, field);
  message.MergeFrom(changes);
  return {};
}

void SetShapeProto(const std::vector<int64_t>& dims, tensorflow::TensorShapeProto& shape) {
  shape.Clear();
  for (const int64_t dim : dims) shape.add_dim()->set_size(dim);
}

void SetSliceProto(const std::vector<Extent>& extents, tensorflow::TensorSliceProto& slice) {
  for (const Extent& extent : extents) {
    auto* added = slice.add_extent();
    added->set_start(extent.start);
    if (!extent.whole()) added->set_length(extent.length);
  }
}

// Types without a C++ form take their bits as an integer.
uint64_t BitsOfValue(DataType dtype, const std::string& value) {
  if (dtype == tensorflow::DT_FLOAT || dtype == tensorflow::DT_COMPLEX64) {
    return std::bit_cast<uint32_t>(std::strtof(value.c_str(), nullptr));
  }
  if (dtype == tensorflow::DT_DOUBLE || dtype == tensorflow::DT_COMPLEX128) {
    return std::bit_cast<uint64_t>(std::strtod(value.c_str(), nullptr));
  }
  return std::strtoull(value.c_str(), nullptr, 0);
}

// A tensor's bytes in a shard, and the bytes that its checksum covers.
struct BundleData {
  std::string stored;
  std::string summed;

  void Add(const std::string& bytes) {
    stored += bytes;
    summed += bytes;
  }
  void AddLength(size_t length, size_t width, bool big_endian) {
    stored += EncodeVarint(length);
    summed += EncodeFixed(length, width, big_endian);
  }
  void AddChecksum(bool big_endian) { Add(EncodeFixed(MaskCrc32c(Crc32c(summed)), 4, big_endian)); }
};

BundleData EncodeBundleData(const TensorLine& tensor, bool big_endian) {
  BundleData data;
  const std::vector<std::string> values = tensor.PaddedValues();
  if (tensor.dtype == tensorflow::DT_STRING) {
    for (const std::string& value : values) data.AddLength(value.size(), 4, big_endian);
    data.AddChecksum(big_endian);
    for (const std::string& value : values) data.Add(value);
  } else if (tensor.dtype == tensorflow::DT_VARIANT) {
    for (const std::string& value : values) {
      data.AddLength(value.size(), 8, big_endian);
      data.Add(value);
      data.AddChecksum(big_endian);
    }
  } else {
    const auto width = static_cast<size_t>(ByteWidth(tensor.dtype) / (IsComplexType(tensor.dtype) ? 2 : 1));
    for (const std::string& value : values) data.Add(EncodeFixed(BitsOfValue(tensor.dtype, value), width, big_endian));
  }
  return data;
}

using BundleEntries = std::map<std::string, tensorflow::BundleEntryProto>;

// Lists the slice under its tensor, and gives the key of its data.
std::string ListBundleSlice(const TensorLine& tensor, const std::vector<Extent>& slice, BundleEntries& entries) {
  const auto [whole, added] = entries.try_emplace(tensor.name);
  if (added) {
    whole->second.set_dtype(tensor.dtype);
    SetShapeProto(tensor.dims, *whole->second.mutable_shape());
  }
  SetSliceProto(slice, *whole->second.add_slices());
  return SliceKeyPrefix(tensor.name) + SliceKeySuffix(slice);
}

void AddV1Value(DataType dtype, const std::string& value, tensorflow::TensorProto& data) {
  const uint64_t bits = BitsOfValue(dtype, value);
  switch (dtype) {
    case tensorflow::DT_FLOAT:
      return data.add_float_val(std::bit_cast<float>(static_cast<uint32_t>(bits)));
    case tensorflow::DT_COMPLEX64:
      return data.add_scomplex_val(std::bit_cast<float>(static_cast<uint32_t>(bits)));
    case tensorflow::DT_DOUBLE:
      return data.add_double_val(std::bit_cast<double>(bits));
    case tensorflow::DT_HALF:
      return data.add_half_val(static_cast<int32_t>(bits));
    case tensorflow::DT_INT64:
      return data.add_int64_val(static_cast<int64_t>(bits));
    case tensorflow::DT_STRING:
      return data.add_string_val(value);
    default:
      return data.add_int_val(static_cast<int32_t>(bits));
  }
}

Result<std::string> EncodeV1Shard(const CheckpointText& checkpoint, int shard) {
  tensorflow::SavedTensorSlices list;
  TableRows rows;
  for (const TensorLine& tensor : checkpoint.tensors) {
    if (tensor.shard != shard) continue;
    const std::vector<Extent> slice = tensor.slice.value_or(std::vector<Extent>(tensor.dims.size()));
    auto* meta = list.mutable_meta()->add_tensor();
    meta->set_name(tensor.name);
    meta->set_type(tensor.dtype);
    SetShapeProto(tensor.dims, *meta->mutable_shape());
    SetSliceProto(slice, *meta->add_slice());
    if (tensor.absent) continue;
    tensorflow::SavedTensorSlices record;
    record.mutable_data()->set_name(tensor.name);
    SetSliceProto(slice, *record.mutable_data()->mutable_slice());
    tensorflow::TensorProto& data = *record.mutable_data()->mutable_data();
    for (const std::string& value : tensor.PaddedValues()) AddV1Value(tensor.dtype, value, data);
    if (const Status status = MergeChanges(tensor.changes, data); !status) return status.error();
    rows.emplace_back(SliceKeyPrefix(tensor.name) + SliceKeySuffix(slice), record.SerializeAsString());
  }
  if (const Status status = MergeChanges(checkpoint.header.value_or(""), *list.mutable_meta()); !status) {
    return status.error();
  }
  if (checkpoint.header) rows.emplace_back("", list.SerializeAsString());
  return checkpoint.EncodeRows(rows);
}

}  // namespace

Result<EncodedFiles> EncodeBundle(const std::string& path, const std::string& text) {
  const auto checkpoint = ParseCheckpointText(text);
  if (!checkpoint) return checkpoint.error();
  std::vector<std::string> shards(checkpoint->ShardCount());
  tensorflow::BundleHeaderProto header;
  header.set_num_shards(checkpoint->ShardCount());
  header.mutable_version()->set_producer(1);
  if (const Status status = MergeChanges(checkpoint->header.value_or(""), header); !status) return status.error();

  BundleEntries entries;
  for (const TensorLine& tensor : checkpoint->tensors) {
    const std::string key = tensor.slice ? ListBundleSlice(tensor, *tensor.slice, entries) : tensor.name;
    if (tensor.absent) continue;
    const BundleData data = EncodeBundleData(tensor, header.endianness() == tensorflow::BundleHeaderProto::BIG);
    std::string& shard = shards[tensor.shard];
    tensorflow::BundleEntryProto& entry = entries[key];
    entry.set_dtype(tensor.dtype);
    SetShapeProto(tensor.StoredDims(), *entry.mutable_shape());
    entry.set_shard_id(tensor.shard);
    entry.set_offset(static_cast<int64_t>(shard.size()));
    entry.set_size(static_cast<int64_t>(data.stored.size()));
    entry.set_crc32c(MaskCrc32c(Crc32c(data.summed)));
    if (const Status status = MergeChanges(tensor.changes, entry); !status) return status.error();
    shard += data.stored;
    while (shard.size() % checkpoint->alignment != 0) shard += '\0';
  }

  TableRows rows;
  if (checkpoint->header) rows.emplace_back("", header.SerializeAsString());
  for (const auto& [key, entry] : entries) rows.emplace_back(key, entry.SerializeAsString());
  EncodedFiles files = {{path + ".index", checkpoint->EncodeRows(rows)}};
  for (size_t i = 0; i < shards.size(); ++i)
    files[fmt::format("{}.data-{:05}-of-{:05}", path, i, shards.size())] = shards[i];
  return files;
}

Result<EncodedFiles> EncodeV1Table(const std::string& path, const std::string& text) {
  const auto checkpoint = ParseCheckpointText(text);
  if (!checkpoint) return checkpoint.error();
  EncodedFiles files;
  const int count = checkpoint->ShardCount();
  for (int shard = 0; shard < count; ++shard) {
    const auto bytes = EncodeV1Shard(*checkpoint, shard);
    if (!bytes) return bytes.error();
    files[count == 1 ? path : fmt::format("{}-{:05}-of-{:05}", path, shard, count)] = *bytes;
  }
  return files;
}

}  // namespace modellint
