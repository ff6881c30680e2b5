#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <google/protobuf/descriptor.h>

#include "base/byte_reader.h"

// Protobuf's binary format, field by field.
namespace modellint {

enum class WireType { kVarint = 0, kFixed64 = 1, kBytes = 2, kGroupStart = 3, kGroupEnd = 4, kFixed32 = 5 };

// A tag and a varint.
inline constexpr size_t kMaxWireHeaderBytes = 20;

// The start of one field. The `body_size` bytes after the header belong to it, and need not have been in the input.
struct WireHeader {
  int number = 0;
  WireType type = WireType::kVarint;
  uint64_t size = 0;  // Of the header, a varint value included.
  uint64_t body_size = 0;
  uint64_t varint = 0;
};

enum class WireError { kCutShort, kMalformed };

// Walks the fields of a message in memory. A step that fails consumes nothing, so after the last one rest() is empty
// unless the bytes are damaged. The start and the end of a group are fields without a body.
//
// Inlining is forced so that each caller pays only for the types and values that it asks for.
class WireFields {
 public:
  explicit WireFields(std::string_view message) : rest_(message) {}

  [[gnu::always_inline]] bool Next() { return Step(/*may_be_cut=*/false); }
  // For the first bytes of a file: the last field has as much of its body as is there.
  bool NextEvenIfCut() { return Step(/*may_be_cut=*/true); }
  // Steps only onto this field. `number` must be under 16, so that the tag is one byte.
  [[gnu::always_inline]] bool NextIf(int number, WireType type) {
    return !rest_.empty() && rest_.front() == number * 8 + static_cast<int>(type) &&
           TakeField(number, type, 1, /*may_be_cut=*/false);
  }

  const WireHeader& header() const { return header_; }
  int number() const { return header_.number; }
  WireType type() const { return header_.type; }
  std::string_view body() const { return body_; }
  // Whether it is a field of bytes that protobuf frames just so. A longer header may have padding that it refuses.
  bool HasPlainHeader() const { return type() == WireType::kBytes && header_.size <= 6; }
  // The value of a varint or of a field of fixed width; 0 for any other.
  [[gnu::always_inline]] uint64_t integer() const {
    if (type() == WireType::kFixed32) return ByteReader(body_).Fixed<uint32_t>().value_or(0);
    if (type() == WireType::kFixed64) return ByteReader(body_).Fixed<uint64_t>().value_or(0);
    return header_.varint;
  }
  // The field from its tag on.
  std::string_view encoded() const { return {body_.data() - header_.size, header_.size + body_.size()}; }
  std::string_view rest() const { return rest_; }
  // Why the last step failed.
  WireError error() const { return error_; }

 private:
  [[gnu::always_inline]] bool Step(bool may_be_cut) {
    // As in protobuf's parser, a tag has five bytes at most, and what they hold beyond 32 bits is dropped.
    constexpr size_t kMaxTagBytes = 5;
    size_t at = 0;
    uint64_t wide_tag = 0;
    if (!TakeVarint(at, wide_tag)) return false;
    const auto tag = static_cast<uint32_t>(wide_tag);
    if (at > kMaxTagBytes || tag < 8 || (tag & 7U) > 5) return Stop(WireError::kMalformed);
    return TakeField(static_cast<int>(tag >> 3U), static_cast<WireType>(tag & 7U), at, may_be_cut);
  }

  // The tag ends `at` bytes into rest().
  [[gnu::always_inline]] bool TakeField(int number, WireType type, size_t at, bool may_be_cut) {
    uint64_t varint = 0;
    uint64_t body_size = 0;
    if (type == WireType::kBytes) {
      if (!TakeVarint(at, body_size)) return false;
    } else if (type == WireType::kVarint) {
      if (!TakeVarint(at, varint)) return false;
    } else if (type == WireType::kFixed32 || type == WireType::kFixed64) {
      body_size = type == WireType::kFixed32 ? 4 : 8;
    }
    const size_t left = rest_.size() - at;
    if (body_size > left && !may_be_cut) return Stop(WireError::kCutShort);
    header_ = {number, type, at, body_size, varint};
    body_ = {rest_.data() + at, std::min<uint64_t>(body_size, left)};
    rest_.remove_prefix(at + body_.size());
    return true;
  }

  // ByteReader::Varint is slower here, as GCC keeps its std::optional in memory.
  [[gnu::always_inline]] bool TakeVarint(size_t& at, uint64_t& value) {
    if (at == rest_.size()) return Stop(WireError::kCutShort);
    value = static_cast<uint8_t>(rest_[at++]);
    if (value < 0x80U) return true;
    value &= 0x7FU;
    for (size_t shift = 7; shift < 7 * ByteReader::kMaxVarintBytes; shift += 7) {
      if (at == rest_.size()) return Stop(WireError::kCutShort);
      const auto byte = static_cast<uint8_t>(rest_[at++]);
      value |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80U) return true;
    }
    return Stop(WireError::kMalformed);
  }

  bool Stop(WireError error) {
    error_ = error;
    return false;
  }

  std::string_view rest_;
  WireHeader header_;
  std::string_view body_;
  WireError error_ = WireError::kMalformed;
};

// Nothing on failure, with the cause in `error` if that is given.
std::optional<WireHeader> ReadWireHeader(std::string_view bytes, WireError* error = nullptr);

void AppendVarint(uint64_t value, std::string& out);

// The field of `type` that a parser would put this one in, or null if it would count as unknown.
const google::protobuf::FieldDescriptor* FieldFor(const google::protobuf::Descriptor& type, const WireHeader& header);

// Why bytes do not parse as `type`, with the path of the field: "node[3].name is not valid UTF-8".
std::optional<std::string> FindWireDefect(std::string_view bytes, const google::protobuf::Descriptor& type);

}  // namespace modellint
