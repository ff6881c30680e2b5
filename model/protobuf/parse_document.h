#pragma once

#include <memory>
#include <optional>
#include <string>

#include <google/protobuf/descriptor.h>

#include "base/file.h"
#include "base/result.h"
#include "model/file_fault.h"
#include "model/protobuf/document.h"

// Parsing a file whose format and type are settled.
namespace modellint {

// Takes a prototype, since a small healthy file can do without descriptors, which are slow to build.
DocumentOrFault ParseBinaryDocument(File file, const google::protobuf::Message& prototype, const MessageFamily& family);

DocumentOrFault ParseTextDocument(File file, const google::protobuf::Descriptor& type, const MessageFamily& family);

// Why a file is no well-formed protobuf of any type, if it is not.
std::optional<FileFault> ExplainBadFraming(const File& file);

}  // namespace modellint
