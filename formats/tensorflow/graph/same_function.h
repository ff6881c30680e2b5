#pragma once

#include "formats/tensorflow/graph/graph.h"

namespace modellint {

// Whether TensorFlow takes two functions of one program for the same: neither the order of nodes and map entries nor
// the internal attrs of nodes count.
bool AreSameFunction(const Graph& first, const Graph& second);

}  // namespace modellint
