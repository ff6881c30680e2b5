#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "formats/tensorflow/graph/call_graph.h"
#include "formats/tensorflow/graph/graph.h"

namespace modellint {

// The node that makes a tensor, and which of its outputs that is.
struct Origin {
  const Node* node = nullptr;
  int64_t port = 0;
};

struct Origins {
  std::vector<Origin> all;  // Several where a function has several callers.
  bool is_complete = true;  // False if a way back was broken, unknown or too long.

  // Null unless every way back ends at one node.
  const Node* Only() const { return is_complete && all.size() == 1 ? all.front().node : nullptr; }
};

struct OriginOptions {
  // Further nodes that count as handing on their first input.
  bool (*hands_on)(const Node&) = nullptr;
  // The calls that an argument may come from. By default all that the top level leads to.
  std::function<bool(const Node&)> is_caller = nullptr;
};

// Follows a tensor back through identities, branches, arguments and results of calls. Takes a bounded number of steps,
// so it may be asked for every node.
Origins OriginsOf(const Graph& graph, const Source* source, const OriginOptions& options = {});
inline Origins OriginsOf(const Node& user, size_t input, const OriginOptions& options = {}) {
  return OriginsOf(user.graph(), user.DataInput(input), options);
}

// The input that a call passes as an argument; null if it makes up the value itself, as a dataset does its elements.
const Source* InputPassedAs(const Call& call, int64_t argument);
// The function that an attr names, or null.
const Graph* FunctionInAttr(const Node& node, std::string_view attr);
// The function of a plain call, or null.
const Graph* CalledFunction(const Node& node);
std::optional<Source> ResultOf(const Graph& function, int64_t position);

}  // namespace modellint
