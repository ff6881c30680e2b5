#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <google/protobuf/descriptor.h>

namespace modellint {

// The schemas whose messages `--type` and YAML rules can name.
std::vector<const google::protobuf::FileDescriptor*> SchemaFiles();
// What YAML rules can name besides: the outer messages of view.proto.
std::vector<const google::protobuf::Descriptor*> ViewTypes();
// `toco.X` is now `tflite.X`.
std::string WithCurrentPackage(std::string_view message_name);

}  // namespace modellint
