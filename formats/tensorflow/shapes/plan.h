#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "formats/tensorflow/graph/program.h"

namespace modellint::shapes {

struct OpShapes;

// What must be computed, and what need not be because it is given.
struct Goal {
  std::vector<const Node*> roots{};
  std::function<bool(const Source&)> is_given = nullptr;
};

// The order in which one graph's nodes are inferred, and where their outputs are kept.
struct Plan {
  const Graph* graph = nullptr;
  // Every node, each after its inputs, except along a loop's back edge or a cycle.
  std::vector<const Node*> order{};
  // So many nodes at the front are those that the goal needs. A function's goal is what it returns.
  size_t needed = 0;
  // By node index, and one more: the node's first slot.
  std::vector<uint32_t> first_slot{};
  // By node index: how to infer it; null for a call, and for an op without a row.
  std::vector<const OpShapes*> rows{};
  // For a function: each argument and result is one tensor, and no rule has found fault with them.
  bool has_plain_arguments = false;
  // What such a function returns.
  std::vector<Source> results{};
};

// The plans of all graphs of a program.
class Plans {
 public:
  Plans(const Program& program, const Goal& top_level);

  const Plan& Of(const Graph& graph) const { return plans_[graph.index()]; }

 private:
  std::vector<Plan> plans_;
};

}  // namespace modellint::shapes
