#include "rules/custom/value.h"

#include <algorithm>
#include <cstddef>
#include <unordered_set>

#include <fmt/core.h>

#include "base/text.h"
#include "model/protobuf/map_entries.h"
#include "model/protobuf/protobuf_compat.h"
#include "proto/tensor.pb.h"

namespace modellint {
namespace {

using google::protobuf::FieldDescriptor;

constexpr size_t kLongestValueShown = 100;
constexpr int64_t kMostElementsShown = 8;

bool IsPayload(const PathValue& value) {
  return value.document != nullptr && value.document->IsPayloadField(*value.field);
}

TensorContent PayloadOf(const PathValue& value) {
  std::string unused;  // Only a field that is no std::string would need it.
  return value.document->ContentOf(
      *value.owner, value.owner->GetReflection()->GetStringReference(*value.owner, value.field, &unused));
}

std::string StringOfValue(const PathValue& value) {
  if (IsPayload(value)) {
    const TensorContent content = PayloadOf(value);
    if (content.file == nullptr) return std::string(content.bytes);
    Result<std::string> bytes = content.file->Read(content.offset, content.size);
    return bytes ? std::move(*bytes) : "";
  }
  const auto& from = *value.owner->GetReflection();
  return value.index < 0 ? from.GetString(*value.owner, value.field)
                         : from.GetRepeatedString(*value.owner, value.field, value.index);
}

std::string ShowElements(const PathValue& list) {
  const int64_t count = list.Count();
  if (count == 0) return "empty";
  const bool is_map = IsEntryList(*list.field);
  if (!is_map && list.field->cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE) {
    return "a list of " + Counted(count, "element");
  }
  const auto entries = is_map ? EntriesOf(*list.owner, *list.field) : std::vector<const google::protobuf::Message*>();
  std::string shown;
  for (int i = 0; i < std::min(count, kMostElementsShown); ++i) {
    shown += (i == 0 ? "" : ", ") + (is_map ? EntryKey(*entries[i]) : list.Element(i)).Show();
  }
  if (count > kMostElementsShown) shown += fmt::format(" and {} more", count - kMostElementsShown);
  return is_map ? fmt::format("a map of {} ({})", Counted(count, "entry", "entries"), shown) : "[" + shown + "]";
}

PathValue PartOfEntry(const google::protobuf::Message& entry, int position) {
  return {.kind = PathValue::Kind::kElement, .owner = &entry, .field = entry.GetDescriptor()->field(position)};
}

}  // namespace

bool PathValue::IsSet() const {
  if (kind == Kind::kName) return !name.empty();
  if (kind != Kind::kField) return kind == Kind::kElement;
  if (field->is_repeated()) return owner->GetReflection()->FieldSize(*owner, field) > 0;
  if (IsPayload(*this)) return PayloadOf(*this).size > 0;
  return owner->GetReflection()->HasField(*owner, field);
}

int64_t PathValue::Count() const {
  if (IsEntryList(*field)) return static_cast<int64_t>(EntriesOf(*owner, *field).size());
  return owner->GetReflection()->FieldSize(*owner, field);
}

PathValue PathValue::Element(int position) const {
  return {.kind = Kind::kElement, .owner = owner, .field = field, .index = position, .document = document};
}

long double PathValue::Number() const {
  const auto& from = *owner->GetReflection();
  const bool single = index < 0;
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return single ? from.GetInt32(*owner, field) : from.GetRepeatedInt32(*owner, field, index);
    case FieldDescriptor::CPPTYPE_INT64:
      return single ? from.GetInt64(*owner, field) : from.GetRepeatedInt64(*owner, field, index);
    case FieldDescriptor::CPPTYPE_UINT32:
      return single ? from.GetUInt32(*owner, field) : from.GetRepeatedUInt32(*owner, field, index);
    case FieldDescriptor::CPPTYPE_UINT64:
      return single ? from.GetUInt64(*owner, field) : from.GetRepeatedUInt64(*owner, field, index);
    case FieldDescriptor::CPPTYPE_FLOAT:
      return single ? from.GetFloat(*owner, field) : from.GetRepeatedFloat(*owner, field, index);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return single ? from.GetDouble(*owner, field) : from.GetRepeatedDouble(*owner, field, index);
    case FieldDescriptor::CPPTYPE_ENUM:
      return single ? from.GetEnumValue(*owner, field) : from.GetRepeatedEnumValue(*owner, field, index);
    case FieldDescriptor::CPPTYPE_BOOL:
      return (single ? from.GetBool(*owner, field) : from.GetRepeatedBool(*owner, field, index)) ? 1 : 0;
    default:
      return 0;
  }
}

std::string PathValue::Text() const {
  if (kind == Kind::kName) return std::string(name);
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_STRING:
      return StringOfValue(*this);
    case FieldDescriptor::CPPTYPE_BOOL:
      return Number() != 0 ? "true" : "false";
    case FieldDescriptor::CPPTYPE_FLOAT:
      return fmt::format("{}", static_cast<float>(Number()));
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return fmt::format("{}", static_cast<double>(Number()));
    case FieldDescriptor::CPPTYPE_ENUM:
      if (const auto* known = field->enum_type()->FindValueByNumber(static_cast<int>(Number()))) {
        return std::string(View(known->name()));
      }
      [[fallthrough]];
    default:
      return Number() < 0 ? std::to_string(static_cast<int64_t>(Number()))
                          : std::to_string(static_cast<uint64_t>(Number()));
  }
}

const google::protobuf::Message& PathValue::Message() const {
  const auto& from = *owner->GetReflection();
  return index < 0 ? from.GetMessage(*owner, field) : from.GetRepeatedMessage(*owner, field, index);
}

std::string PathValue::Show() const {
  if (kind == Kind::kAbsent) return "absent";
  if (kind != Kind::kName) {
    if (field->is_repeated() && index < 0) return ShowElements(*this);
    if (field->cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE) return "set";
    if (kind == Kind::kField && field->has_presence() && !IsSet()) return "not set";
    if (field->cpp_type() != FieldDescriptor::CPPTYPE_STRING) return Text();
    if (IsPayload(*this)) return HumanBytes(PayloadOf(*this).size);
  }
  const std::string text = Text();
  return fmt::format("'{}{}'", text.substr(0, kLongestValueShown), text.size() > kLongestValueShown ? "..." : "");
}

PathValue EntryKey(const google::protobuf::Message& entry) { return PartOfEntry(entry, 0); }
PathValue EntryValue(const google::protobuf::Message& entry) { return PartOfEntry(entry, 1); }

std::vector<const google::protobuf::Message*> EntriesOf(const google::protobuf::Message& owner,
                                                        const FieldDescriptor& map) {
  const auto& from = *owner.GetReflection();
  std::vector<const google::protobuf::Message*> entries;
  std::unordered_set<std::string> keys;
  for (int i = from.FieldSize(owner, &map); i-- > 0;) {
    const google::protobuf::Message& entry = from.GetRepeatedMessage(owner, &map, i);
    if (keys.insert(KeyTextOf(entry)).second) entries.push_back(&entry);
  }
  std::ranges::reverse(entries);
  return entries;
}

}  // namespace modellint
