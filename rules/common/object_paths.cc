#include "rules/common/object_paths.h"

#include <algorithm>
#include <deque>
#include <vector>

#include "base/text.h"
#include "base/wildcard.h"

namespace modellint {
namespace {

using StoredObject = tensorflow::TrackableObjectGraph::TrackableObject;

std::string SpeltAsInKey(std::string_view name) {
  std::string spelt;
  for (const char letter : name) spelt += letter == '.' ? ".." : letter == '/' ? ".S" : std::string(1, letter);
  return spelt;
}

const std::string* ValueKeyOf(const StoredObject& object) {
  for (const auto& attribute : object.attributes()) {
    if (attribute.name() == kVariableValue) return &attribute.checkpoint_key();
  }
  return nullptr;
}

bool HoldsTrainingState(std::string_view name, const StoredObject& object) {
  const auto counts_steps = [](const auto& child) { return child.local_name() == "_iterations"; };
  return MatchesWildcards("*optimizer save_counter *metrics _loss_tracker keras_api", name) ||
         !object.slot_variables().empty() || std::ranges::any_of(object.children(), counts_steps);
}

}  // namespace

ObjectPaths::ObjectPaths(const Checkpoint& checkpoint) : checkpoint_(checkpoint) {
  const tensorflow::TrackableObjectGraph* graph = checkpoint.object_graph();
  for (int id = 0; graph != nullptr && id < graph->nodes_size(); ++id) {
    for (const auto& child : graph->nodes(id).children())
      children_[{id, SpeltAsInKey(child.local_name())}] = child.node_id();
  }
}

const StoredTensor* ObjectPaths::Find(std::string_view path) const {
  int id = 0;
  for (const std::string_view name : Split(path, '/')) {
    const auto child = children_.find({id, std::string(name)});
    if (child == children_.end()) return nullptr;
    id = child->second;
  }
  const std::string* key = ValueKeyOf(checkpoint_.object_graph()->nodes(id));
  return key != nullptr ? checkpoint_.Find(*key) : nullptr;
}

std::map<std::string_view, std::string> ObjectPaths::OfModelVariables() const {
  // A long chain of objects would take quadratic room, so below this a variable goes by its key.
  constexpr size_t kLongestPath = 1024;
  const tensorflow::TrackableObjectGraph& graph = *checkpoint_.object_graph();
  std::map<std::string_view, std::string> paths;
  std::vector<bool> seen(graph.nodes_size());
  seen[0] = true;
  for (std::deque<std::pair<int, std::string>> pending = {{0, ""}}; !pending.empty(); pending.pop_front()) {
    const auto& [id, path] = pending.front();
    const bool is_long = path.size() > kLongestPath;
    if (const std::string* key = ValueKeyOf(graph.nodes(id))) paths.emplace(*key, is_long ? "" : path);
    for (const auto& child : graph.nodes(id).children()) {
      if (seen[child.node_id()] || HoldsTrainingState(child.local_name(), graph.nodes(child.node_id()))) continue;
      seen[child.node_id()] = true;
      const std::string inner = is_long ? path : path + (id == 0 ? "" : "/") + SpeltAsInKey(child.local_name());
      pending.emplace_back(child.node_id(), inner.substr(0, kLongestPath + 1));
    }
  }
  return paths;
}

}  // namespace modellint
