#pragma once

#include <string_view>

#include "formats/tensorflow/graph/call_graph.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/signatures.h"

// The serving family and the security family divide the Python ops of a model between them.
namespace modellint {

inline bool IsPythonOp(std::string_view op) { return op == "PyFunc" || op == "PyFuncStateless" || op == "EagerPyFunc"; }

inline bool IsForServing(const Program& program) {
  return program.in_saved_model() && HasTag(*program.meta_graph(), "serve");
}

// Whether the node is in what a server loads: the top level of a graph for serving, or a function that it leads to.
inline bool IsLoadedByServer(const Node& node) {
  const Program& program = node.graph().program();
  return IsForServing(program) && CallGraph::Of(program).IsLive(node.graph());
}

}  // namespace modellint
