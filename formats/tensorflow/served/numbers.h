#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "formats/tensorflow/checkpoint/checkpoint.h"
#include "formats/tensorflow/graph/graph.h"

// The values of small tensors of bool, int32, int64, float32 or float64. Each function gives nothing for another type,
// for more than a million values, and for what cannot be read.
namespace modellint {

using Numbers = std::vector<double>;

// Of a Const node, which may be null.
std::optional<Numbers> NumbersOf(const Node* constant);
// Of a tensor that a sound V2 checkpoint stores whole, if the model's options allow reading its data.
std::optional<Numbers> NumbersOf(const Model& model, const StoredTensor& tensor);

// The one value of an input that is the same in every request: a constant, a default that no signature lets a request
// replace, or simple arithmetic on such.
std::optional<double> FixedNumberAt(const Node& user, size_t input);

}  // namespace modellint
