#include "model/protobuf/map_entries.h"

#include "model/protobuf/protobuf_compat.h"

namespace modellint {

bool IsEntryList(const google::protobuf::FieldDescriptor& field) {
  const google::protobuf::Descriptor* entry = field.message_type();
  return field.is_repeated() && entry != nullptr && entry->field_count() == 2 &&
         View(entry->name()).ends_with("Entry") && View(entry->field(0)->name()) == "key" &&
         View(entry->field(1)->name()) == "value";
}

std::string KeyTextOf(const google::protobuf::Message& entry) {
  using google::protobuf::FieldDescriptor;
  const FieldDescriptor* key = entry.GetDescriptor()->field(0);
  const google::protobuf::Reflection& reflection = *entry.GetReflection();
  switch (key->cpp_type()) {
    case FieldDescriptor::CPPTYPE_STRING:
      return reflection.GetString(entry, key);
    case FieldDescriptor::CPPTYPE_INT32:
      return std::to_string(reflection.GetInt32(entry, key));
    case FieldDescriptor::CPPTYPE_INT64:
      return std::to_string(reflection.GetInt64(entry, key));
    case FieldDescriptor::CPPTYPE_UINT32:
      return std::to_string(reflection.GetUInt32(entry, key));
    default:
      return std::to_string(reflection.GetUInt64(entry, key));
  }
}

}  // namespace modellint
