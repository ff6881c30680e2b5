#pragma once

#include <string>

#include <google/protobuf/descriptor.h>

#include "base/tree.h"
#include "model/protobuf/document.h"

namespace modellint {

// Parses one of a server's text files. What the schemas mark as `Unread`, and an Any of an unknown type, stay empty.
DocumentOrFault ReadServerConfig(const Tree& tree, const std::string& path, const google::protobuf::Descriptor& type);

}  // namespace modellint
