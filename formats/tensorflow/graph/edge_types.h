#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "formats/tensorflow/graph/graph.h"
#include "model/dtype.h"

// Compares what a node is given with what its op takes.
namespace modellint {

// How many tensors the data inputs come to; nothing if that is not known, or one does not resolve.
std::optional<int64_t> DataInputCount(const Node& node);

struct EdgeMismatch {
  size_t input = 0;  // The position in Node::inputs().
  int64_t port = 0;  // Among Node::input_ports().
  DataType given = tensorflow::DT_INVALID;
  DataType wanted = tensorflow::DT_INVALID;
};

// The first input of another type than the node takes. Nothing if the number of inputs is wrong, since nobody can tell
// then which input was meant for which port.
std::optional<EdgeMismatch> FirstEdgeMismatch(const Node& node);

// Whether the node contradicts itself, its inputs or its callee, so that what its consumers say about its output types
// would only repeat that fault.
bool HasDoubtfulOutputs(const Node& node);

}  // namespace modellint
