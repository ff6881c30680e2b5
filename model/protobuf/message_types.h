#pragma once

#include <string_view>
#include <unordered_set>
#include <vector>

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

namespace modellint {

// Every message of proto/, nested ones included.
const std::vector<const google::protobuf::Descriptor*>& AllMessageTypes();

// By full name, also under a former package, or by the name without its package. Null if there is none.
const google::protobuf::Descriptor* FindMessageType(std::string_view name);

using MessageTypeSet = std::unordered_set<const google::protobuf::Descriptor*>;
// Adds the type, and all whose fields lead to it at any depth.
void AddTypesLeadingTo(const google::protobuf::Descriptor& wanted, MessageTypeSet& types);

const google::protobuf::Message& PrototypeOf(const google::protobuf::Descriptor& type);

}  // namespace modellint
