#include "model/comparison.h"

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace modellint {

bool IsComparable(const ModelSource& source) { return source.promises.signatures || source.promises.tensors; }

std::vector<GraphPair> GraphPair::AllIn(const Model& model) {
  std::vector<GraphPair> pairs;
  if (model.previous() == nullptr || !model.source().promises.signatures || model.WhyNotComparable()) return pairs;
  // As for a loader, the first graph with a tag set is the one that counts.
  std::map<std::vector<std::string>, const GraphSummary*> current;
  for (const GraphSummary& graph : model.Graphs()) current.emplace(graph.tags, &graph);
  std::set<std::vector<std::string>> seen;
  for (const GraphSummary& before : model.previous()->Graphs()) {
    if (seen.insert(before.tags).second) pairs.push_back({model, before, current[before.tags]});
  }
  return pairs;
}

std::vector<SignaturePair> SignaturePair::AllIn(const Model& model) {
  std::vector<SignaturePair> pairs;
  for (const GraphPair& graphs : GraphPair::AllIn(model)) {
    if (graphs.after == nullptr) continue;
    std::map<std::string_view, const SignatureSpec*> current;
    for (const SignatureSpec& signature : graphs.after->signatures) current[signature.name] = &signature;
    for (const SignatureSpec& before : graphs.before.signatures) {
      if (const SignatureSpec* after = current[before.name]) pairs.push_back({before, *after});
    }
  }
  return pairs;
}

}  // namespace modellint
