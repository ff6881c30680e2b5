#pragma once

#include "model/served_parts.h"

namespace modellint {

// For a model whose graphs are its programs: the nodes from each signature's outputs back to its inputs, with the whole
// of each function on the way. If some meta graphs are tagged `serve`, only those count.
ServedParts TraceSignaturesOfPrograms(const Model& model);

}  // namespace modellint
