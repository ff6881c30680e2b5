#include "model/comparison.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include <fmt/core.h>

namespace modellint {
namespace {

// Gives the new ports the keys of the old ones that they stand for. Tensors' names tell, if one list has all that the
// other has. Otherwise they were renamed, which a caller by position does not see.
void TakeOldKeys(const PortList& before, PortList& after) {
  std::map<std::vector<std::string>, std::string_view> by_tensor;
  std::map<std::optional<int64_t>, std::string_view> by_position;
  for (const PortSpec& port : before.ports) {
    by_tensor.emplace(port.tensors, port.key);
    by_position.emplace(port.position, port.key);
  }
  const auto is_kept = [&](const PortSpec& port) { return by_tensor.contains(port.tensors); };
  const bool names_tell =
      by_tensor.size() == before.ports.size() &&
      std::ranges::count_if(after.ports, is_kept) == std::min(std::ssize(before.ports), std::ssize(after.ports));
  for (PortSpec& port : after.ports) {
    const std::string_view key = names_tell ? by_tensor[port.tensors] : by_position[port.position];
    port.key = key.empty() ? fmt::format("#{}", port.position.value_or(0)) : std::string(key);
  }
}

// The model's graphs as the previous one's callers see them. If that had no signatures, they all go by position.
struct GraphsForOldCallers {
  explicit GraphsForOldCallers(const Model& model) : graphs(&model.Graphs()) {
    const std::vector<GraphSummary>& old_graphs = model.previous()->Graphs();
    if (old_graphs.size() != 1 || graphs->size() != 1 || !old_graphs.front().is_positional) return;
    const std::vector<SignatureSpec>& old_signatures = old_graphs.front().signatures;
    const auto called = std::ranges::find_if(graphs->front().signatures, IsCalledByPosition);
    if (old_signatures.size() != 1 || !old_signatures.front().name.empty() ||
        called == graphs->front().signatures.end())
      return;
    SignatureSpec signature = *called;
    signature.name.clear();
    TakeOldKeys(old_signatures.front().inputs, signature.inputs);
    TakeOldKeys(old_signatures.front().outputs, signature.outputs);
    rekeyed = *graphs;
    rekeyed.front().signatures = {std::move(signature)};
  }

  const std::vector<GraphSummary>& All() const { return rekeyed.empty() ? *graphs : rekeyed; }

  const std::vector<GraphSummary>* graphs;
  std::vector<GraphSummary> rekeyed;
};

}  // namespace

std::string DescribeSignature(const std::string& name) {
  return name.empty() ? "the model" : fmt::format("signature '{}'", name);
}

bool IsCalledByPosition(const SignatureSpec& signature) {
  return std::ranges::any_of(signature.outputs.ports, [](const PortSpec& port) { return port.position.has_value(); });
}

bool IsComparable(const ModelSource& source) { return source.promises.signatures || source.promises.tensors; }

ModelOptions OptionsForComparing(ModelOptions options) {
  options.depth = options.opens_values ? ReadDepth::kStructure : ReadDepth::kPromises;
  options.restores.clear();
  return options;
}

ModelOptions OptionsForOldModel(const ModelOptions& of_new) {
  return OptionsForComparing({.opens_values = of_new.opens_values, .checked_folders = of_new.checked_folders});
}

std::vector<GraphPair> GraphPair::AllIn(const Model& model) {
  std::vector<GraphPair> pairs;
  if (model.previous() == nullptr || !model.source().promises.signatures || model.WhyNotComparable()) return pairs;
  // As for a loader, the first graph with a tag set is the one that counts.
  std::map<std::vector<std::string>, const GraphSummary*> current;
  for (const GraphSummary& graph : model.Derived<GraphsForOldCallers>().All()) current.emplace(graph.tags, &graph);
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
