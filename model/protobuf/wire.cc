#include "model/protobuf/wire.h"

#include <map>
#include <vector>

#include <fmt/core.h>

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
  WireFields fields(bytes);
  while (fields.Next()) {
    const FieldDescriptor* field = FieldFor(type, fields.header());
    if (field == nullptr) continue;
    path.push_back({std::string(View(field->name())), field->is_repeated() ? counts[fields.number()]++ : -1});
    if (field->type() == FieldDescriptor::TYPE_STRING && !IsValidUtf8(fields.body())) {
      return fmt::format("{} is not valid UTF-8", FieldPathText(path));
    }
    if (field->message_type() != nullptr) {
      if (auto defect = DefectUnder(fields.body(), *field->message_type(), path)) return defect;
    }
    path.pop_back();
  }
  if (fields.rest().empty()) return std::nullopt;
  return path.empty() ? "its bytes are no protobuf" : fmt::format("the bytes of {} are damaged", FieldPathText(path));
}

}  // namespace

std::optional<WireHeader> ReadWireHeader(std::string_view bytes, WireError* error) {
  WireFields field(bytes);
  if (field.NextEvenIfCut()) return field.header();
  if (error != nullptr) *error = field.error();
  return std::nullopt;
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
