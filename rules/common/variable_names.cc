#include "rules/common/variable_names.h"

#include "base/text.h"

namespace modellint {

std::optional<std::string> GraphElementProblem(const Graph& graph, std::string_view name, bool needs_index,
                                               const Reporter& out) {
  if (name.empty()) return "is empty";
  const Source source = graph.Resolve(name);
  if (source.node == nullptr || source.control) {
    return fmt::format("'{}' names no node of the graph{}", name,
                       out.Suggest(NodeNameOf(name), graph.nodes(), &Node::name));
  }
  if (source.has_index && !source.resolved()) {
    return fmt::format("'{}' asks for output {}, but that {} node has {}", name, source.port, source.node->op(),
                       Counted(source.node->output_ports().size(), "output"));
  }
  if (needs_index && !source.has_index) return fmt::format("'{0}' names an op; the tensor is '{0}:0'", name);
  return std::nullopt;
}

}  // namespace modellint
