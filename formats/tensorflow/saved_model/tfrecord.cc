#include "formats/tensorflow/saved_model/tfrecord.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/byte_reader.h"
#include "base/crc32c.h"
#include "base/file.h"
#include "base/result.h"

namespace modellint {
namespace {

constexpr uint64_t kRecordLengthBytes = 8;
constexpr uint64_t kRecordChecksumBytes = 4;
constexpr uint64_t kRecordHeaderBytes = kRecordLengthBytes + kRecordChecksumBytes;

// Whether the `size` bytes at `offset` are followed by their checksum. The file must be long enough for both.
Result<bool> IsFollowedByChecksum(const File& file, uint64_t offset, uint64_t size) {
  constexpr uint64_t kChunkBytes = uint64_t{1} << 18U;
  uint32_t crc = 0;
  for (uint64_t done = 0; done < size; done += kChunkBytes) {
    const Result<std::string> chunk = file.Read(offset + done, std::min(kChunkBytes, size - done));
    if (!chunk) return chunk.error();
    crc = ExtendCrc32c(crc, *chunk);
  }
  const Result<std::string> stored = file.Read(offset + size, kRecordChecksumBytes);
  if (!stored) return stored.error();
  return ByteReader(*stored).Fixed<uint32_t>() == MaskCrc32c(crc);
}

// Returns where its data is. `number` counts from 1.
Result<FileRange> VerifyRecord(const File& file, uint64_t offset, int64_t number) {
  const Result<std::string> header = file.Read(offset, kRecordHeaderBytes);
  if (!header) return Fail("cannot be read: {}", header.error().message);
  ByteReader reader(*header);
  const uint64_t length = reader.Fixed<uint64_t>().value_or(0);
  if (reader.Fixed<uint32_t>() != MaskCrc32c(Crc32c(std::string_view(*header).substr(0, kRecordLengthBytes)))) {
    if (number > 1) return Fail("has a damaged length in record {}", number);
    return Fail("{}", header->starts_with("\x1F\x8B") ? "is compressed with gzip" : "is no TFRecord file");
  }
  const uint64_t left = file.size() - offset - kRecordHeaderBytes;
  if (left < kRecordChecksumBytes || length > left - kRecordChecksumBytes) return Fail("ends inside record {}", number);
  const Result<bool> is_sound = IsFollowedByChecksum(file, offset + kRecordHeaderBytes, length);
  if (!is_sound) return Fail("cannot be read: {}", is_sound.error().message);
  if (!*is_sound) return Fail("has a wrong checksum in record {}", number);
  return FileRange{offset + kRecordHeaderBytes, length};
}

}  // namespace

Result<std::vector<FileRange>> ListRecords(const File& file, int64_t most) {
  std::vector<FileRange> records;
  for (uint64_t offset = 0; file.size() - offset >= kRecordHeaderBytes && std::ssize(records) < most;) {
    const Result<FileRange> data = VerifyRecord(file, offset, std::ssize(records) + 1);
    if (!data) return data.error();
    records.push_back(*data);
    offset = data->offset + data->size + kRecordChecksumBytes;
  }
  return records;
}

}  // namespace modellint
