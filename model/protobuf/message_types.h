#pragma once

#include <string_view>
#include <vector>

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

namespace modellint {

// Every message of proto/, nested ones included.
const std::vector<const google::protobuf::Descriptor*>& AllMessageTypes();

// By full name, where `toco.X` is `tflite.X`, or by the name without its package. Null if there is none.
const google::protobuf::Descriptor* FindMessageType(std::string_view name);

const google::protobuf::Message& PrototypeOf(const google::protobuf::Descriptor& type);

}  // namespace modellint
