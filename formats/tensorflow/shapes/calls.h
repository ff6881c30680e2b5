#pragma once

#include <functional>
#include <span>
#include <vector>

#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/shapes/facts.h"
#include "formats/tensorflow/shapes/op_context.h"

namespace modellint::shapes {

// What a function returns for some arguments: empty if that cannot be known, and null if it is not known yet.
// `certain` says that no condition guards the call.
using CallLookup =
    std::function<const std::vector<Fact>*(const Graph& function, std::span<const Fact> arguments, bool certain)>;

// Whether the node is a direct call or a (Stateful)PartitionedCall; in a run, also an If, a Case or a While.
bool RunsFunctions(const Node& node, Stage stage);

// Fills in the outputs of such a node. Returns false as soon as a lookup gives null; ask again once it is known.
bool InferCall(const Node& node, std::span<const Fact> inputs, bool certain, const CallLookup& lookup, Pool& pool,
               std::span<Fact> outputs);

}  // namespace modellint::shapes
