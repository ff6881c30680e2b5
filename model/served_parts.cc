#include "model/served_parts.h"

#include <utility>

namespace modellint {
namespace {

struct ServedPartsOfModel {
  explicit ServedPartsOfModel(const Model& model) : parts(model.TraceSignatures()) {}

  ServedParts parts;
};

}  // namespace

const ServedParts& ServedParts::Of(const Model& model) { return model.Derived<ServedPartsOfModel>().parts; }

ServedParts Model::TraceSignatures() const {
  ServedParts parts{.graphs = Graphs(),
                    .has_tensor = [](const TensorEntry& tensor) { return tensor.role == TensorRole::kParameter; }};
  std::erase_if(parts.graphs, [](const GraphSummary& graph) { return graph.signatures.empty(); });
  return parts;
}

GraphSummary WithOpCounts(GraphSummary graph, const std::map<std::string, int64_t>& counts) {
  std::erase_if(graph.ops, [&](const OpUse& use) { return !counts.contains(use.op); });
  for (OpUse& use : graph.ops) use.count = counts.at(use.op);
  graph.nodes = 0;
  for (const auto& [op, count] : counts) graph.nodes += count;
  return graph;
}

}  // namespace modellint
