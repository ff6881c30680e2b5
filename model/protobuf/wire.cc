#include "model/protobuf/wire.h"

#include <map>
#include <vector>

#include <fmt/core.h>

#include "base/byte_reader.h"
#include "base/limits.h"
#include "base/unicode.h"
#include "model/place.h"
#include "model/protobuf/protobuf_compat.h"

namespace modellint {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

WireType WireTypeOf(const FieldDescriptor& field) {
  switch (field.type()) {
    case FieldDescriptor::TYPE_STRING:
    case FieldDescriptor::TYPE_BYTES:
    case FieldDescriptor::TYPE_MESSAGE:
      return WireType::kBytes;
    case FieldDescriptor::TYPE_DOUBLE:
    case FieldDescriptor::TYPE_FIXED64:
    case FieldDescriptor::TYPE_SFIXED64:
      return WireType::kFixed64;
    case FieldDescriptor::TYPE_FLOAT:
    case FieldDescriptor::TYPE_FIXED32:
    case FieldDescriptor::TYPE_SFIXED32:
      return WireType::kFixed32;
    default:
      return WireType::kVarint;
  }
}

// The depth of the recursion is bounded by kMaxMessageDepth.
std::optional<std::string> DefectUnder(std::string_view bytes, const Descriptor& type, std::vector<FieldStep>& path) {
  if (path.size() > kMaxMessageDepth) return fmt::format("it is nested more than {} levels deep", kMaxMessageDepth);
  std::map<int, int64_t> counts;
  while (!bytes.empty()) {
    const std::optional<WireHeader> header = ReadWireHeader(bytes);
    if (!header || header->body_size > bytes.size() - header->size) {
      return path.empty() ? "its bytes are no protobuf"
                          : fmt::format("the bytes of {} are damaged", FieldPathText(path));
    }
    const std::string_view body = bytes.substr(header->size, header->body_size);
    bytes.remove_prefix(header->size + header->body_size);
    const FieldDescriptor* field = FieldFor(type, *header);
    if (field == nullptr) continue;
    path.push_back({std::string(View(field->name())), field->is_repeated() ? counts[header->number]++ : -1});
    if (field->type() == FieldDescriptor::TYPE_STRING && !IsValidUtf8(body)) {
      return fmt::format("{} is not valid UTF-8", FieldPathText(path));
    }
    if (field->message_type() != nullptr) {
      if (auto defect = DefectUnder(body, *field->message_type(), path)) return defect;
    }
    path.pop_back();
  }
  return std::nullopt;
}

}  // namespace

std::optional<WireHeader> ReadWireHeader(std::string_view bytes, WireError* error) {
  ByteReader reader(bytes);
  const auto fail = [&](bool in_varint) {
    const bool cut = in_varint && reader.rest().size() < ByteReader::kMaxVarintBytes;
    if (error != nullptr) *error = cut ? WireError::kCutShort : WireError::kMalformed;
    return std::nullopt;
  };
  // As in protobuf's parser, a tag has five bytes at most, and what they hold beyond 32 bits is dropped.
  constexpr size_t kMaxTagBytes = 5;
  const std::optional<uint64_t> wide_tag = reader.Varint();
  if (!wide_tag) return fail(true);
  const auto tag = static_cast<uint32_t>(*wide_tag);
  if (bytes.size() - reader.rest().size() > kMaxTagBytes || tag < 8 || (tag & 7U) > 5) return fail(false);
  WireHeader header{.number = static_cast<int>(tag >> 3U), .type = static_cast<WireType>(tag & 7U)};
  if (header.type == WireType::kVarint || header.type == WireType::kBytes) {
    const std::optional<uint64_t> value = reader.Varint();
    if (!value) return fail(true);
    (header.type == WireType::kVarint ? header.varint : header.body_size) = *value;
  } else if (header.type == WireType::kFixed32 || header.type == WireType::kFixed64) {
    header.body_size = header.type == WireType::kFixed32 ? 4 : 8;
  }
  header.size = bytes.size() - reader.rest().size();
  return header;
}

void AppendVarint(uint64_t value, std::string& out) {
  for (; value >= 0x80; value >>= 7U) out += static_cast<char>(value | 0x80U);
  out += static_cast<char>(value);
}

const FieldDescriptor* FieldFor(const Descriptor& type, const WireHeader& header) {
  const FieldDescriptor* field = type.FindFieldByNumber(header.number);
  if (field == nullptr) return nullptr;
  const bool packed = field->is_packable() && header.type == WireType::kBytes;
  return packed || WireTypeOf(*field) == header.type ? field : nullptr;
}

std::optional<std::string> FindWireDefect(std::string_view bytes, const Descriptor& type) {
  std::vector<FieldStep> path;
  return DefectUnder(bytes, type, path);
}

}  // namespace modellint
