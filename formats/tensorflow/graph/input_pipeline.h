#pragma once

#include <vector>

#include "formats/tensorflow/graph/program.h"

namespace modellint {

// Tells the nodes that only supply data, to datasets, queues and parsers, from those that a model computes with.
class InputPipeline {
 public:
  explicit InputPipeline(const Program& program);

  // Whether all that the node gives ends up in an input pipeline.
  bool IsOnlyUserOf(const Node& node) const { return !computing_[node.id()]; }

 private:
  void MarkFrom(const Graph& graph);

  std::vector<bool> computing_;  // By id.
};

}  // namespace modellint
