#include "model/protobuf/map_entries.h"

#include "model/protobuf/protobuf_compat.h"

namespace modellint {

bool IsEntryList(const google::protobuf::FieldDescriptor& field) {
  const google::protobuf::Descriptor* entry = field.message_type();
  return field.is_repeated() && entry != nullptr && entry->field_count() == 2 &&
         View(entry->name()).ends_with("Entry") && View(entry->field(0)->name()) == "key" &&
         View(entry->field(1)->name()) == "value";
}

}  // namespace modellint
