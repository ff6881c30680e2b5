#pragma once

#include "model/discovery.h"
#include "model/protobuf/parse_document.h"

namespace modellint {

// Settles the format and type of a model's protobuf file, and parses it. A null document: the file is no model.
// `newest_producer` is the graph version of the newest release that we know.
DocumentOrFault ReadDocument(const ModelSource& source, int newest_producer);

}  // namespace modellint
