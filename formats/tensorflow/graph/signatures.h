#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/reach.h"
#include "proto/meta_graph.pb.h"

namespace modellint {

inline constexpr std::string_view kInitSignature = "__saved_model_init_op";
inline constexpr std::string_view kTrainSignature = "__saved_model_train_op";

// A signature that takes requests: any but the init and train ones.
struct Signature {
  const Program& program;
  const std::string& name;
  const tensorflow::SignatureDef& def;

  // The nodes and ports of its inputs.
  std::set<std::pair<const Node*, int64_t>> Fed() const;
  // What a request runs: the nodes behind the outputs, as far back as the inputs and the nodes that are left out.
  // served/shared_trunk.h has what does not walk a trunk again for each signature.
  Reach Served(bool enter_functions, const std::function<bool(const Node&)>& is_left_out = nullptr) const;

  static std::vector<Signature> AllIn(const Program& program);
  static std::vector<Signature> AllIn(const Model& model);
};

// One name for a dense tensor, three for a sparse one, those of all components for a composite one.
std::vector<std::string_view> TensorNamesOf(const tensorflow::TensorInfo& info);

// The node that a loader runs after restoring; null if there is none or its name does not resolve.
const Node* InitOpOf(const Program& program);

// Sorted, each once.
std::vector<std::string_view> TagsOf(const tensorflow::MetaGraphDef& meta_graph);
bool HasTag(const tensorflow::MetaGraphDef& meta_graph, std::string_view tag);

}  // namespace modellint
