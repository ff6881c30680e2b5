#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/reporter.h"
#include "formats/tensorflow/graph/graph.h"

namespace modellint {

// Why a name in a VariableDef or SaverDef leads nowhere, to follow the field's name: "is empty", "'a:1' names no node".
// Nothing if it resolves. With `needs_index` it must name a tensor rather than an op.
std::optional<std::string> GraphElementProblem(const Graph& graph, std::string_view name, bool needs_index,
                                               const Reporter& out);

}  // namespace modellint
