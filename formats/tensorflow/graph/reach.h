#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "formats/tensorflow/graph/graph.h"

namespace modellint {

struct ReachOptions {
  bool control_edges = true;
  // Also take in the whole body of every function that a reached node refers to.
  bool enter_functions = false;
  // Inputs that are not followed, such as those of tensors that are fed.
  std::function<bool(const Source&)> is_cut = nullptr;
};

// The nodes that some roots depend on, the roots included. Costs time and memory for the nodes that are reached.
class Reach {
 public:
  // Null roots are passed over.
  Reach(const Program& program, std::span<const Node* const> roots, const ReachOptions& options = {});

  bool Contains(const Node& node) const { return ReachedFrom(node) != nullptr; }
  // The node before this one on a shortest chain; itself for a root; null if it was not reached.
  const Node* ReachedFrom(const Node& node) const;
  // Nearest to the roots first.
  const std::vector<const Node*>& nodes() const { return nodes_; }
  // A shortest chain from a root to `node`, which must have been reached.
  std::vector<const Node*> ChainTo(const Node& node) const;

 private:
  void Visit(const Node* node, const Node* from);

  size_t node_count_;
  std::vector<const Node*> nodes_;
  // A map while few are reached, since a program may have thousands of signatures, and then a slot for each id.
  std::unordered_map<size_t, const Node*> few_;
  std::vector<const Node*> many_;
};

}  // namespace modellint
