#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/byte_reader.h"
#include "base/crc32c.h"
#include "base/disk.h"
#include "base/memory_file.h"
#include "formats/tensorflow/checkpoint/checkpoint.h"
#include "formats/tensorflow/checkpoint/sorted_table.h"
#include "formats/tensorflow/checkpoint/v1_record.h"
#include "model/protobuf/protobuf_compat.h"
#include "scratch.h"
#include "tests/support/table_encoder.h"

namespace modellint {
namespace {

// Any checksum in the entry becomes that of the bytes it claims, so that the layers above the shards are reached.
std::string WithTrueChecksum(const std::string& value, std::string_view shard) {
  tensorflow::BundleEntryProto entry;
  if (!ParseBinary(value, entry) || entry.crc32c() == 0 || ByteWidth(entry.dtype()) == 0) return value;
  if (static_cast<uint64_t>(entry.offset()) > shard.size()) return value;
  entry.set_crc32c(MaskCrc32c(Crc32c(shard.substr(entry.offset(), entry.size()))));
  return entry.SerializeAsString();
}

TableRows DecodeLeadingRows(std::string_view bytes) {
  std::map<std::string, std::string> rows;
  std::string key;
  for (ByteReader reader(bytes); !reader.empty();) {
    const uint64_t shared = reader.Varint().value_or(0);
    const uint64_t fresh_size = reader.Varint().value_or(0);
    const auto value_size = reader.Varint();
    const auto fresh = reader.Bytes(fresh_size);
    const auto value = value_size ? reader.Bytes(*value_size) : std::nullopt;
    if (!fresh || !value) break;
    key = key.substr(0, shared).append(*fresh);
    rows.try_emplace(key, *value);
  }
  return {rows.begin(), rows.end()};
}

void CheckFuzzedCheckpoint(const std::string& prefix) {
  for (const ReadDepth depth : {ReadDepth::kValues, ReadDepth::kStructure, ReadDepth::kPromises}) {
    const Checkpoint checkpoint(Disk(), prefix, depth);
    for (const StoredTensor& tensor : checkpoint.tensors()) checkpoint.ScanOf(tensor);
    checkpoint.ForEachMessage([](const auto& /*file*/, auto /*name*/, const auto& /*message*/) {});
  }
}

// The input is also the start of a block that is too large to be held, and its end a run of a long V1 record.
void FuzzLargeRow(std::string_view input) {
  const auto field = [](int number, const std::string& body) {
    return EncodeVarint(static_cast<uint64_t>(number) << 3U | 2U) + EncodeVarint(body.size()) + body;
  };
  std::string run;
  while (run.size() < kLargePayloadBytes) run += input.substr(input.size() / 2);
  for (const auto& [dtype, list] : {std::pair(tensorflow::DT_FLOAT, 5), std::pair(tensorflow::DT_HALF, 13)}) {
    const std::string record = field(2, field(3, field(list, run)));
    const V1Record whole = ReadV1Record(dtype, record);
    const V1Record parts = *ReadV1Record(dtype, FileInMemory(record));
    if (whole.parses != parts.parses || (whole.parses && whole.numbers != parts.numbers)) std::abort();
  }

  const std::string block = std::string(input) + std::string("\0\1", 2) + EncodeVarint(kLargestHeldBlock) + "~" +
                            std::string(kLargestHeldBlock, 'x') + EncodeFixed(0, 4) + EncodeFixed(1, 4);
  const File table = FileInMemory(EncodeTableOfBlock(block, 0));
  uint64_t bytes = 0;
  const auto count = [&](auto /*key*/, const auto& value) {
    bytes += value.size();
    return true;
  };
  const bool held = static_cast<bool>(ReadTable(table, count));
  const uint64_t held_bytes = std::exchange(bytes, 0);
  if (static_cast<bool>(ReadTable(table, count, {}, count)) != held || bytes != held_bytes) std::abort();
}

// The input is a table's rows as a block stores them, and also serves as the shard. The rows are read for as long as
// they decode, so a real index or V1 file is a good seed. They are tried in both formats.
void FuzzCheckpoint(std::string_view shard) {
  static const FuzzFolder folder;
  TableRows rows = DecodeLeadingRows(shard);
  CheckFuzzedCheckpoint(folder.Write("v1", EncodeTable(rows)));

  for (auto& [key, value] : rows) {
    if (!key.empty()) value = WithTrueChecksum(value, shard);
  }
  folder.Write("v2.index", EncodeTable(rows));
  folder.Write("v2.data-00000-of-00001", shard);
  CheckFuzzedCheckpoint(folder.path() + "/v2");
}

}  // namespace
}  // namespace modellint

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  modellint::SilenceProtobufLog();
  modellint::FuzzCheckpoint(modellint::FuzzInput(data, size));
  // Seldom, as it is slow.
  if (size % 8 == 1) modellint::FuzzLargeRow(modellint::FuzzInput(data, size));
  return 0;
}
