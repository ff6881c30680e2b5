#include "model/protobuf/message_types.h"

#include <string>

#include "model/protobuf/protobuf_compat.h"
#include "proto/schemas.h"

namespace modellint {

const std::vector<const google::protobuf::Descriptor*>& AllMessageTypes() {
  static const auto types = [] {
    std::vector<const google::protobuf::Descriptor*> all;
    for (const google::protobuf::FileDescriptor* file : SchemaFiles()) {
      for (int i = 0; i < file->message_type_count(); ++i) all.push_back(file->message_type(i));
    }
    for (size_t outer = 0; outer < all.size(); ++outer) {
      for (int i = 0; i < all[outer]->nested_type_count(); ++i) all.push_back(all[outer]->nested_type(i));
    }
    return all;
  }();
  return types;
}

const google::protobuf::Descriptor* FindMessageType(std::string_view name) {
  if (name.starts_with('.')) name.remove_prefix(1);
  const std::string wanted = WithCurrentPackage(name);
  for (const auto* type : AllMessageTypes()) {
    const std::string_view full_name = View(type->full_name());
    if (full_name == wanted || full_name.substr(View(type->file()->package()).size() + 1) == wanted) return type;
  }
  return nullptr;
}

void AddTypesLeadingTo(const google::protobuf::Descriptor& wanted, MessageTypeSet& types) {
  for (bool grew = types.insert(&wanted).second; grew;) {
    grew = false;
    for (const auto* holder : AllMessageTypes()) {
      for (int i = 0; i < holder->field_count(); ++i) {
        if (types.contains(holder->field(i)->message_type())) grew |= types.insert(holder).second;
      }
    }
  }
}

const google::protobuf::Message& PrototypeOf(const google::protobuf::Descriptor& type) {
  return *google::protobuf::MessageFactory::generated_factory()->GetPrototype(&type);
}

}  // namespace modellint
