#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "model/graph_summary.h"
#include "model/model.h"

namespace modellint {

// The part of a model that its signatures reach.
struct ServedParts {
  // Those that take requests, with only what is reached in `ops` and `nodes`. Empty if the model has no signature.
  std::vector<GraphSummary> graphs{};
  std::function<bool(const TensorEntry&)> has_tensor{};
  // As Model::ForEachMessage. Null if the model holds no messages.
  std::function<void(const google::protobuf::Descriptor&, const MessageVisitor&)> for_each_message{};

  // Made once for a model.
  static const ServedParts& Of(const Model& model);
};

// The graph with just so many nodes of each op.
GraphSummary WithOpCounts(GraphSummary graph, const std::map<std::string, int64_t>& counts);

}  // namespace modellint
