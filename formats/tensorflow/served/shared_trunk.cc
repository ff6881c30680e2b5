#include "formats/tensorflow/served/shared_trunk.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "base/cycles.h"
#include "formats/tensorflow/graph/per_program.h"

namespace modellint {
namespace {

using FedTensors = std::vector<std::pair<const Node*, int64_t>>;

bool MustBeFed(const Node* node) { return node->op() == "Placeholder" || node->op() == "PlaceholderV2"; }

// The inputs that hide other nodes from a request.
FedTensors InnerFeedsOf(const Signature& signature) {
  FedTensors inner;
  std::ranges::copy_if(signature.Fed(), std::back_inserter(inner),
                       [](const auto& feed) { return !MustBeFed(feed.first) || !feed.first->inputs().empty(); });
  return inner;
}

template <typename T>
void SortWithoutRepeats(std::vector<T>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

// The placeholders that each top-level node depends on. The nodes of a trunk share one list.
class PlaceholdersBehind {
 public:
  explicit PlaceholdersBehind(const Program& program) : nodes_(program.top().nodes()) {
    Digraph graph;
    for (const Node& node : nodes_) {
      graph.AddVertex();
      for (const Source& input : node.inputs()) {
        if (input.node != nullptr) graph.AddEdge(input.node->index());
      }
    }
    components_ = ComponentsOf(graph);
    std::vector<size_t> order(nodes_.size());
    std::iota(order.begin(), order.end(), size_t{0});
    std::ranges::sort(order, {}, [&](size_t index) { return components_[index]; });
    std::vector<size_t> parts;
    for (size_t i = 0; i < order.size() && budget_ >= 0; ++i) {
      const size_t component = components_[order[i]];
      if (MustBeFed(&nodes_[order[i]])) parts.push_back(ListWith({&nodes_[order[i]]}));
      for (const size_t input : graph.TargetsOf(order[i])) {
        if (components_[input] != component) parts.push_back(list_of_[components_[input]]);
      }
      if (i + 1 == order.size() || components_[order[i + 1]] != component)
        list_of_.push_back(UnionOf(std::exchange(parts, {})));
    }
  }

  // Nothing where the lists would have grown faster than the graph.
  std::optional<std::vector<const Node*>> Outputs(const Signature& signature) const {
    std::vector<const Node*> all;
    for (const auto& output : signature.def.outputs()) {
      for (const std::string_view name : TensorNamesOf(output.value())) {
        const Node* node = signature.program.top().Resolve(name).node;
        if (node == nullptr) continue;
        if (components_[node->index()] >= list_of_.size()) return std::nullopt;
        const std::vector<const Node*>& list = *lists_[list_of_[components_[node->index()]]];
        all.insert(all.end(), list.begin(), list.end());
      }
    }
    SortWithoutRepeats(all);
    return all;
  }

 private:
  size_t ListWith(std::vector<const Node*> placeholders) {
    const auto [known, is_new] = numbers_.try_emplace(std::move(placeholders), lists_.size());
    if (is_new) lists_.push_back(&known->first);
    return known->second;
  }

  size_t UnionOf(std::vector<size_t> parts) {
    SortWithoutRepeats(parts);
    if (parts.size() == 1) return parts.front();
    const auto [known, is_new] = unions_.try_emplace(parts);
    if (!is_new) return known->second;
    std::vector<const Node*> all;
    for (const size_t part : parts) all.insert(all.end(), lists_[part]->begin(), lists_[part]->end());
    budget_ -= std::ssize(all);
    SortWithoutRepeats(all);
    return known->second = ListWith(std::move(all));
  }

  static constexpr ptrdiff_t kEntriesPerNode = 32;

  std::span<const Node> nodes_;
  ptrdiff_t budget_ = kEntriesPerNode * std::ssize(nodes_);
  std::vector<size_t> components_;  // By node index.
  std::vector<size_t> list_of_;     // By component.
  std::map<std::vector<const Node*>, size_t> numbers_;
  std::vector<const std::vector<const Node*>*> lists_;
  std::map<std::vector<size_t>, size_t> unions_;
};

}  // namespace

void ForEachNewlyServed(const Program& program, const std::function<void(const Signature&, const Reach&)>& visit) {
  // All behind a node has been visited for the signatures with the same inner feeds, and for all if there were none.
  std::map<FedTensors, size_t> groups = {{{}, 1}};
  std::vector<size_t> visited_for;
  for (const Signature& signature : Signature::AllIn(program)) {
    visited_for.resize(program.top().nodes().size());
    const size_t group = groups.try_emplace(InnerFeedsOf(signature), groups.size() + 1).first->second;
    const Reach reach = signature.Served(/*enter_functions=*/false, [&](const Node& node) {
      return visited_for[node.index()] == 1 || visited_for[node.index()] == group;
    });
    for (const Node* node : reach.nodes()) visited_for[node->index()] = group;
    visit(signature, reach);
  }
}

std::vector<const Node*> UnfedPlaceholdersOf(const Signature& signature) {
  constexpr int kFewSignatures = 4;
  const Program& program = signature.program;
  auto unfed = program.meta_graph()->signature_def_size() > kFewSignatures
                   ? DerivedFrom<PlaceholdersBehind>(program).Outputs(signature)
                   : std::nullopt;
  if (unfed) {
    const auto fed = signature.Fed();
    std::erase_if(*unfed, [&](const Node* placeholder) { return fed.contains({placeholder, 0}); });
    if (unfed->empty() || InnerFeedsOf(signature).empty()) return *unfed;
  }
  std::vector<const Node*> needed;
  std::ranges::copy_if(signature.Served(/*enter_functions=*/false).nodes(), std::back_inserter(needed), MustBeFed);
  return needed;
}

}  // namespace modellint
