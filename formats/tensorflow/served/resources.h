#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <tuple>
#include <vector>

#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/reach.h"

// The tables, iterators and variables of a graph, which are of no use until some node has set them up.
namespace modellint {

enum class ResourceKind : uint8_t { kTable, kIterator, kVariable };

// Equal for the nodes that stand for one resource: those with one container and shared name.
using ResourceIdentity = std::tuple<std::string_view, std::string_view, const Node*>;
ResourceIdentity IdentityOfResource(const Node& node);

using NodeTest = std::function<bool(const Node&)>;

struct UnsetResource {
  const Node* resource;
  const Node* reader;  // The first.
};

// The resources that a node which passes `is_read` needs, and that none which passes `is_run` sets up. Empty if it
// cannot be told what such a node sets up. The tests are asked only where the program has such resources.
std::vector<UnsetResource> FindUnsetResources(const Program& program, ResourceKind kind, const NodeTest& is_read,
                                              const NodeTest& is_run);

// Whether the op fills a table, whose handle is its first input.
bool FillsTable(std::string_view op);

// The top-level nodes that the init op runs. A loader feeds the paths of the assets, and nothing else.
Reach NodesOfInitOp(const Program& program);

}  // namespace modellint
