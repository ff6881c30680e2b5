#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <google/protobuf/descriptor.h>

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

// Nothing on failure, with the cause in `error` if that is given.
std::optional<WireHeader> ReadWireHeader(std::string_view bytes, WireError* error = nullptr);

void AppendVarint(uint64_t value, std::string& out);

// The field of `type` that a parser would put this one in, or null if it would count as unknown.
const google::protobuf::FieldDescriptor* FieldFor(const google::protobuf::Descriptor& type, const WireHeader& header);

// Why bytes do not parse as `type`, with the path of the field: "node[3].name is not valid UTF-8".
std::optional<std::string> FindWireDefect(std::string_view bytes, const google::protobuf::Descriptor& type);

}  // namespace modellint
