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

using DocumentOrFault = Result<std::unique_ptr<Document>, FileFault>;

// Takes a prototype, since a small healthy file can do without descriptors, which are slow to build.
DocumentOrFault ParseBinaryDocument(File file, const google::protobuf::Message& prototype);

// Names that the schema lacks are passed over in a graph whose producer is above `newest_producer`.
DocumentOrFault ParseTextDocument(File file, const google::protobuf::Descriptor& type, int newest_producer);

// Why a file is no well-formed protobuf of any type, if it is not.
std::optional<FileFault> ExplainBadFraming(const File& file);

}  // namespace modellint
