#pragma once

#include <string_view>

#include "model/model_source.h"
#include "model/protobuf/parse_document.h"

namespace modellint {

// .pbtxt, .textproto, .txtpb, .prototxt
bool HasTextExtension(std::string_view path);

const MessageFamily& TensorFlowMessages();

// Settles the format and type of a model's protobuf file, and parses it. A null document: the file is no model.
DocumentOrFault ReadDocument(const ModelSource& source);

}  // namespace modellint
