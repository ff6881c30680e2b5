#pragma once

#include <cstdint>
#include <vector>

#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/program.h"

namespace modellint {

// Which nodes of a program need a kernel of TensorFlow's own when it is loaded and serves.
class Placement {
 public:
  explicit Placement(const Program& program);
  static const Placement& Of(const Program& program);

  // Whether TensorFlow looks for a kernel for the node, even if it never runs it.
  bool IsPlaced(const Node& node) const { return uses_[node.id()] != Use::kNone; }
  // Whether loading or a request also builds that kernel.
  bool IsNeeded(const Node& node) const { return uses_[node.id()] == Use::kNeeded; }

 private:
  enum class Use : uint8_t { kNone, kPlaced, kNeeded };

  std::vector<Use> uses_;  // By Node::id().
};

}  // namespace modellint
