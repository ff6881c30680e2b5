#include "formats/tensorflow/checkpoint/checkpoint_values.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "base/crc32c.h"
#include "base/file_window.h"
#include "base/memory_file.h"
#include "base/path.h"
#include "formats/tensorflow/checkpoint/joined_slices.h"
#include "formats/tensorflow/checkpoint/sorted_table.h"
#include "formats/tensorflow/value_list.h"
#include "model/protobuf/protobuf_compat.h"

namespace modellint {
namespace {

class SwappedNumbers final : public ByteSource {
 public:
  SwappedNumbers(File numbers, DataType dtype)
      : numbers_(std::move(numbers)), width_(static_cast<size_t>(ByteWidth(dtype) / (IsComplexType(dtype) ? 2 : 1))) {}

  Status ReadAt(uint64_t offset, std::span<char> buffer) const override {
    Status read = numbers_.ReadAt(offset, buffer);
    for (; buffer.size() >= width_; buffer = buffer.subspan(width_)) std::ranges::reverse(buffer.first(width_));
    return read;
  }

 private:
  File numbers_;
  size_t width_;
};

}  // namespace

TensorCoding CheckpointValues::CodingOf(const StoredTensor& tensor) const {
  TensorCoding coding{.open = [this, &tensor] { return Open(tensor); }};
  const bool is_plain = !checkpoint_.is_v1() && !checkpoint_.is_big_endian() && tensor.slices.empty();
  if (is_plain && ByteWidth(tensor.dtype) > 0) coding.masked_crc = tensor.masked_crc;
  return coding;
}

Result<File> CheckpointValues::Open(const StoredTensor& tensor) const {
  if (!checkpoint_.sound()) return Fail("the checkpoint is damaged");
  if (ByteWidth(tensor.dtype) == 0 && !tensor.slices.empty()) return Fail("it is no tensor of numbers, and is sliced");
  if (checkpoint_.is_v1()) return OpenV1(tensor);
  const bool swaps = checkpoint_.is_big_endian() && ByteWidth(tensor.dtype) > 0;
  if (tensor.slices.empty() && !swaps) return OpenEntry(tensor);

  // The checksums are of other bytes than the reader gets to see.
  Status intact = tensor.slices.empty() ? VerifyEntry(tensor) : Status();
  for (const StoredSlice& slice : tensor.slices) {
    if (intact) intact = VerifyEntry(*slice.piece);
  }
  if (!intact) return intact.error();
  Result<File> whole = tensor.slices.empty()
                           ? OpenEntry(tensor)
                           : JoinSlices(tensor, [this](const StoredSlice& slice) { return OpenEntry(*slice.piece); });
  if (!whole || !swaps) return whole;
  return File("", std::make_shared<SwappedNumbers>(*whole, tensor.dtype), {0, whole->size()});
}

Result<File> CheckpointValues::OpenV1(const StoredTensor& tensor) const {
  const std::string prefix = SliceKeyPrefix(tensor.name);
  std::map<std::string, File, std::less<>> pieces;
  for (const std::string& path : checkpoint_.files()) {
    const Result<File> file = OpenPath(path);
    if (!file) return file.error();
    const auto take = [&](std::string_view key, std::string_view value) {
      tensorflow::SavedTensorSlices record;
      if (key.starts_with(prefix) && ParseBinary(value, record))
        pieces.emplace(key.substr(prefix.size()), FileInMemory(BytesOfValueList(tensor.dtype, record.data().data())));
      return key < prefix || key.starts_with(prefix);
    };
    if (const TableStatus read = ReadTable(*file, take, prefix); !read) return Error{read.error().message};
  }
  const auto width = static_cast<uint64_t>(ByteWidth(tensor.dtype));
  uint64_t size = 0;
  for (const auto& [suffix, piece] : pieces) size += piece.size();
  if (pieces.empty() || (width > 0 && size != static_cast<uint64_t>(tensor.size)))
    return Fail("its records do not hold as many values as its shape needs");
  if (tensor.slices.empty()) return pieces.begin()->second;
  return JoinSlices(tensor, [pieces = std::move(pieces)](const StoredSlice& slice) -> Result<File> {
    const auto piece = pieces.find(SliceKeySuffix(slice.extents));
    if (piece == pieces.end()) return Fail("the record of a slice is missing");
    return piece->second;
  });
}

Result<File> CheckpointValues::OpenEntry(const StoredTensor& entry) const {
  const Result<File> shard = OpenPath(checkpoint_.FileOf(entry));
  if (!shard) return shard.error();
  const FileRange range{static_cast<uint64_t>(entry.offset), static_cast<uint64_t>(entry.size)};
  if (range.offset + range.size > shard->size()) return Fail("'{}' ends too early", NameOf(shard->path()));
  return shard->Part(shard->path(), range);
}

Status CheckpointValues::VerifyEntry(const StoredTensor& entry) const {
  const Result<File> bytes = OpenEntry(entry);
  if (!bytes) return bytes.error();
  FileWindow window(*bytes, bytes->size());
  uint32_t crc = 0;
  window.ForEachPart(0, bytes->size(), [&](std::string_view part) { crc = ExtendCrc32c(crc, part); });
  if (window.error()) return *window.error();
  return MaskCrc32c(crc) == entry.masked_crc ? Status() : Fail("it fails its checksum");
}

Result<File> CheckpointValues::OpenPath(const std::string& path) const {
  // A checkpoint can have more shards than a process can have open files.
  constexpr size_t kMostOpenFiles = 32;
  const std::scoped_lock lock(mutex_);
  if (const auto known = open_files_.find(path); known != open_files_.end()) return known->second;
  Result<File> file = tree_.Open(path);
  if (!file) return Fail("'{}' cannot be read: {}", NameOf(path), file.error().message);
  if (open_files_.size() == kMostOpenFiles) open_files_.clear();
  open_files_.emplace(path, *file);
  return file;
}

}  // namespace modellint
