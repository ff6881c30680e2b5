#include "formats/tfjs/json_message.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "base/limits.h"
#include "base/text.h"
#include "model/protobuf/map_entries.h"

namespace modellint {
namespace {

using google::protobuf::FieldDescriptor;

// Base64, or from the first converters a list of bytes.
std::string BytesInJson(const Json& value) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  if (value.is_array()) {
    for (const Json& byte : value) bytes += static_cast<char>(IntegerIn(byte).value_or(0));
  }
  unsigned bits = 0;
  unsigned held = 0;
  for (const char letter : StringIn(value)) {
    const size_t digit = kDigits.find(letter);
    if (digit == std::string_view::npos) break;
    bits = bits << 6U | static_cast<unsigned>(digit);
    held += 6;
    if (held < 8) continue;
    held -= 8;
    bytes += static_cast<char>(bits >> held);
  }
  return bytes;
}

// A 64-bit number is written as a string.
int64_t WholeNumberInJson(const Json& value) {
  return value.is_number_integer() ? value.get<int64_t>() : ParseNumber<int64_t>(StringIn(value)).value_or(0);
}

int EnumNumberInJson(const Json& value, const google::protobuf::EnumDescriptor& type) {
  const auto* named = type.FindValueByName(std::string(StringIn(value)));
  return named != nullptr ? named->number() : static_cast<int>(WholeNumberInJson(value));
}

float FloatInJson(const Json& value) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  const double number = value.is_number() ? value.get<double>() : ParseNumber<double>(StringIn(value)).value_or(0);
  return static_cast<float>(std::clamp(number, -kLargest, kLargest));
}

void MergeJsonFields(const Json& json, google::protobuf::Message& message, int depth);

// Sets the field, or adds to it. A graph has no use for the other scalar types.
void StoreJsonValue(const Json& value, google::protobuf::Message& message, const FieldDescriptor* field, int depth) {
  using Reflection = google::protobuf::Reflection;
  const Reflection& to = *message.GetReflection();
  const bool adds = field->is_repeated();
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return MergeJsonFields(value, adds ? *to.AddMessage(&message, field) : *to.MutableMessage(&message, field),
                             depth + 1);
    case FieldDescriptor::CPPTYPE_STRING: {
      const std::string text =
          field->type() == FieldDescriptor::TYPE_BYTES ? BytesInJson(value) : std::string(StringIn(value));
      return adds ? to.AddString(&message, field, text) : to.SetString(&message, field, text);
    }
    case FieldDescriptor::CPPTYPE_INT32:
      return (to.*(adds ? &Reflection::AddInt32 : &Reflection::SetInt32))(
          &message, field, static_cast<int32_t>(WholeNumberInJson(value)));
    case FieldDescriptor::CPPTYPE_INT64:
      return (to.*(adds ? &Reflection::AddInt64 : &Reflection::SetInt64))(&message, field, WholeNumberInJson(value));
    case FieldDescriptor::CPPTYPE_FLOAT:
      return (to.*(adds ? &Reflection::AddFloat : &Reflection::SetFloat))(&message, field, FloatInJson(value));
    case FieldDescriptor::CPPTYPE_BOOL:
      return (to.*(adds ? &Reflection::AddBool : &Reflection::SetBool))(&message, field, IsTruthy(value));
    case FieldDescriptor::CPPTYPE_ENUM:
      return (to.*(adds ? &Reflection::AddEnumValue : &Reflection::SetEnumValue))(
          &message, field, EnumNumberInJson(value, *field->enum_type()));
    default:
      return;
  }
}

void StoreJsonMap(const Json& map, google::protobuf::Message& message, const FieldDescriptor* field, int depth) {
  const FieldDescriptor* key_field = field->message_type()->field(0);
  if (!map.is_object() || key_field->cpp_type() != FieldDescriptor::CPPTYPE_STRING) return;
  for (const auto& [key, value] : map.items()) {
    google::protobuf::Message& entry = *message.GetReflection()->AddMessage(&message, field);
    entry.GetReflection()->SetString(&entry, key_field, key);
    StoreJsonValue(value, entry, field->message_type()->field(1), depth + 1);
  }
}

void MergeJsonFields(const Json& json, google::protobuf::Message& message, int depth) {
  if (!json.is_object() || depth >= kMaxMessageDepth) return;
  for (const auto& [key, value] : json.items()) {
    const FieldDescriptor* field = message.GetDescriptor()->FindFieldByCamelcaseName(key);
    if (field == nullptr || value.is_null()) continue;
    if (IsEntryList(*field)) {
      StoreJsonMap(value, message, field, depth);
    } else if (!field->is_repeated()) {
      StoreJsonValue(value, message, field, depth);
    } else if (value.is_array()) {
      for (const Json& element : value) StoreJsonValue(element, message, field, depth);
    }
  }
}

}  // namespace

void MergeJsonIntoMessage(const Json& json, google::protobuf::Message& message) { MergeJsonFields(json, message, 0); }

}  // namespace modellint
