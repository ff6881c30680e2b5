#include "formats/tensorflow/restore/object_match.h"

#include <deque>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>

#include "formats/tensorflow/checkpoint/checkpoint.h"

namespace modellint {

ObjectMatch::ObjectMatch(const tensorflow::SavedObjectGraph& saved, const tensorflow::TrackableObjectGraph& stored)
    : saved_(saved), stored_(stored), tree_(saved), counterparts_(saved.nodes_size(), -1) {
  if (saved.nodes().empty()) return;
  FindStateful();
  if (!stored.nodes().empty()) MatchSlots(MatchChildren());
}

void ObjectMatch::FindStateful() {
  for (const int id : tree_.reached()) {
    if (saved_.nodes(id).has_variable()) {
      variables_.push_back(id);
    } else if (!saved_.nodes(id).saveable_objects().empty()) {
      other_stateful_.push_back(id);
    }
  }
}

// Gives the ids that were matched. A stored object goes to the first that reaches it, and no other gets its value.
std::vector<int> ObjectMatch::MatchChildren() {
  std::map<std::pair<int, std::string_view>, int> saved_children;
  for (int id = 0; id < saved_.nodes_size(); ++id) {
    for (const auto& child : saved_.nodes(id).children()) {
      if (tree_.IsId(child.node_id())) saved_children[{id, child.local_name()}] = child.node_id();
    }
  }
  std::vector<int> matched;
  std::vector<bool> taken(stored_.nodes_size());
  std::deque<std::pair<int, int>> pending = {{0, 0}};
  for (; !pending.empty(); pending.pop_front()) {
    const auto [id, stored_id] = pending.front();
    if (taken[stored_id]) continue;
    taken[stored_id] = true;
    if (counterparts_[id] < 0) {
      counterparts_[id] = stored_id;
      matched.push_back(id);
    }
    for (const auto& child : stored_.nodes(stored_id).children()) {
      const auto found = saved_children.find({id, child.local_name()});
      if (found != saved_children.end()) pending.emplace_back(found->second, child.node_id());
    }
  }
  return matched;
}

void ObjectMatch::MatchSlots(const std::vector<int>& matched) {
  std::map<std::tuple<int, int, std::string_view>, int> stored_slots;
  for (int id = 0; id < stored_.nodes_size(); ++id) {
    for (const auto& slot : stored_.nodes(id).slot_variables()) {
      stored_slots.try_emplace({id, slot.original_variable_node_id(), slot.slot_name()}, slot.slot_variable_node_id());
    }
  }
  for (const int optimizer : matched) {
    for (const auto& slot : saved_.nodes(optimizer).slot_variables()) {
      const int id = slot.slot_variable_node_id();
      const int original = slot.original_variable_node_id();
      if (!tree_.IsId(id) || !tree_.IsId(original) || counterparts_[id] >= 0) continue;
      const auto found = stored_slots.find({counterparts_[optimizer], counterparts_[original], slot.slot_name()});
      if (found != stored_slots.end()) counterparts_[id] = found->second;
    }
  }
}

const ObjectMatch::StoredObject* ObjectMatch::CounterpartOf(int id) const {
  return counterparts_[id] >= 0 ? &stored_.nodes(counterparts_[id]) : nullptr;
}

const std::string* ObjectMatch::StoredKeyOf(int id) const {
  const StoredObject* counterpart = CounterpartOf(id);
  if (counterpart == nullptr) return nullptr;
  for (const auto& attribute : counterpart->attributes()) {
    if (attribute.name() == kVariableValue) return &attribute.checkpoint_key();
  }
  return nullptr;
}

}  // namespace modellint
