#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "formats/tensorflow/graph/graph.h"
#include "model/protobuf/document.h"

namespace modellint {

// Use this, never `tensor.tensor_content()`, which is empty for a large tensor of numbers.
inline TensorContent ContentOf(const Document& document, const tensorflow::TensorProto& tensor) {
  return document.ContentOf(tensor, tensor.tensor_content());
}

// The tensor of a Const node; null for any other node, or for null.
const tensorflow::TensorProto* ConstantOf(const Node* node);

// All elements, with the last value repeated as TensorFlow does. Nothing if the tensor has another dtype, is malformed,
// or has more than `most` elements. Integers are those of int32 and int64 tensors below kLargePayloadBytes.
std::optional<std::vector<int64_t>> IntegersOf(const tensorflow::TensorProto& tensor, int64_t most);
std::optional<std::vector<std::string_view>> StringsOf(const Document& document, const tensorflow::TensorProto& tensor,
                                                       int64_t most);

}  // namespace modellint
