#include "formats/tensorflow/graph/reach.h"

#include <algorithm>
#include <unordered_set>

#include "formats/tensorflow/graph/program.h"

namespace modellint {

Reach::Reach(const Program& program, std::span<const Node* const> roots, const ReachOptions& options)
    : node_count_(program.node_count()) {
  for (const Node* root : roots) Visit(root, root);
  std::unordered_set<const Graph*> entered;
  for (size_t next = 0; next < nodes_.size();) {
    const Node* node = nodes_[next++];
    for (const Source& source : node->inputs()) {
      if (source.control && !options.control_edges) continue;
      if (!options.is_cut || !options.is_cut(source)) Visit(source.node, node);
    }
    if (!options.enter_functions) continue;
    for (const Graph* function : node->ReferencedFunctions()) {
      if (!entered.insert(function).second) continue;
      for (const Node& inner : function->nodes()) Visit(&inner, node);
    }
  }
}

const Node* Reach::ReachedFrom(const Node& node) const {
  if (!many_.empty()) return many_[node.id()];
  const auto found = few_.find(node.id());
  return found != few_.end() ? found->second : nullptr;
}

void Reach::Visit(const Node* node, const Node* from) {
  constexpr size_t kSlotsPerReachedNode = 64;
  if (node == nullptr || Contains(*node)) return;
  nodes_.push_back(node);
  if (many_.empty() && nodes_.size() * kSlotsPerReachedNode > node_count_) {
    many_.resize(node_count_);
    for (const auto& [id, earlier] : few_) many_[id] = earlier;
  }
  (many_.empty() ? few_[node->id()] : many_[node->id()]) = from;
}

std::vector<const Node*> Reach::ChainTo(const Node& node) const {
  std::vector<const Node*> chain = {&node};
  while (ReachedFrom(*chain.back()) != chain.back()) chain.push_back(ReachedFrom(*chain.back()));
  std::reverse(chain.begin(), chain.end());
  return chain;
}

}  // namespace modellint
