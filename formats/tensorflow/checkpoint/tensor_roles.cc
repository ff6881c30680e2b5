#include "formats/tensorflow/checkpoint/tensor_roles.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/text.h"
#include "base/wildcard.h"
#include "formats/tensorflow/checkpoint/variable_names.h"

namespace modellint {
namespace {

using Trackable = tensorflow::TrackableObjectGraph::TrackableObject;

bool HasPartAmong(std::string_view key, std::string_view names) {
  return std::ranges::any_of(Split(key, '/'), [&](std::string_view part) {
    if (const size_t last = part.rfind('_'); last != std::string_view::npos && IsDigits(part.substr(last + 1)))
      part = part.substr(0, last);
    return MatchesWildcards(names, part);
  });
}

// What TensorFlow 1's optimizers, and BERT's, call their variables.
constexpr std::string_view kSlotNames =
    "Adam AdamW AdamOptimizer AdamWeightDecayOptimizer Adamax AdaMax Nadam Momentum RMSProp RMSprop Adagrad AdagradDA "
    "ProximalAdagrad Adadelta Ftrl SGD Adafactor AdafactorVariable LAMB LARSOptimizer adam_m adam_v adafactor_r "
    "adafactor_c adafactor_v beta1_power beta2_power";

bool HasChildAmong(const Trackable& object, std::string_view names) {
  return std::ranges::any_of(object.children(),
                             [&](const auto& child) { return MatchesWildcards(names, child.local_name()); });
}

std::set<int> OptimizersIn(const tensorflow::TrackableObjectGraph& graph) {
  std::set<int> optimizers;
  for (int id = 0; id < graph.nodes_size(); ++id) {
    const Trackable& object = graph.nodes(id);
    const bool is_of_keras =
        HasChildAmong(object, "iter iterations _iterations") &&
        HasChildAmong(object, "learning_rate _learning_rate decay _trainable_variables _index_dict");
    if (is_of_keras || object.slot_variables_size() > 0) optimizers.insert(id);
  }
  return optimizers;
}

}  // namespace

CheckpointRoles::CheckpointRoles(const Checkpoint& checkpoint) : checkpoint_(checkpoint) {
  if (checkpoint_.object_graph() == nullptr) return;
  AddOptimizers(*checkpoint_.object_graph());
  AddCopies();
}

// The keys do not tell: Keras 3 may store the model's own weights under `optimizer/_trainable_variables`.
void CheckpointRoles::AddOptimizers(const tensorflow::TrackableObjectGraph& graph) {
  std::set<int> parts;
  std::set<int> state;
  std::set<int> trained;
  for (const int optimizer : OptimizersIn(graph)) {
    for (const auto& slot : graph.nodes(optimizer).slot_variables()) {
      state.insert(slot.slot_variable_node_id());
      trained.insert(slot.original_variable_node_id());
    }
    for (const auto& child : graph.nodes(optimizer).children()) {
      if (child.local_name() != "_trainable_variables") parts.insert(child.node_id());
    }
  }
  for (const int part : parts) {
    state.insert(part);
    for (const auto& item : graph.nodes(part).children()) state.insert(item.node_id());
  }
  for (const int id : state) {
    if (trained.contains(id)) continue;
    for (const auto& attribute : graph.nodes(id).attributes())
      known_[attribute.checkpoint_key()] = TensorRole::kOptimizer;
  }
}

// Keras 3 exports each variable twice. The key that sorts last, `variables/N`, is the one that stays from one export to
// the next.
void CheckpointRoles::AddCopies() {
  const auto names = VariableNamesByKey(checkpoint_);
  std::map<std::tuple<std::string_view, uint32_t, int64_t>, std::string_view> latest;
  for (const StoredTensor& tensor : checkpoint_.tensors()) {
    const auto name = names.find(tensor.name);
    if (name == names.end() || !tensor.slices.empty()) continue;
    std::string_view& key = latest[{name->second, tensor.masked_crc, tensor.size}];
    if (key.starts_with("_all_variables/")) known_.emplace(key, TensorRole::kCopy);
    key = tensor.name;
  }
}

TensorRole CheckpointRoles::RoleOf(const StoredTensor& tensor) const {
  if (const auto known = known_.find(tensor.name); known != known_.end()) return known->second;
  if (Contains(tensor.name, "/.OPTIMIZER_SLOT/") ||
      (checkpoint_.object_graph() == nullptr && HasPartAmong(tensor.name, kSlotNames)))
    return TensorRole::kOptimizer;
  if (HasPartAmong(tensor.name, "keras_api metrics _metrics ExponentialMovingAverage")) return TensorRole::kOther;
  return RoleByType(tensor.dtype, tensor.shape());
}

}  // namespace modellint
