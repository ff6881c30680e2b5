#include "formats/tensorflow/saved_model/object_tree.h"

#include <cstddef>

#include <fmt/core.h>

namespace modellint {
namespace {

std::string EscapedLocalName(std::string_view name) {
  std::string escaped;
  for (const char letter : name) {
    if (letter == '.' || letter == '/') escaped += '.';
    escaped += letter == '/' ? 'S' : letter;
  }
  return escaped;
}

}  // namespace

ObjectTree::ObjectTree(const tensorflow::SavedObjectGraph& objects) : objects_(objects), steps_(objects.nodes_size()) {
  if (steps_.empty()) return;
  reached_.push_back(0);
  for (size_t i = 0; i < reached_.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
    const int parent = reached_[i];
    for (const auto& child : objects.nodes(parent).children()) Reach(child.node_id(), {&child.local_name(), parent});
  }
  for (const int optimizer : std::vector(reached_)) {
    for (const auto& slot : objects.nodes(optimizer).slot_variables()) {
      const int original = slot.original_variable_node_id();
      if (IsReached(original)) Reach(slot.slot_variable_node_id(), {&slot.slot_name(), optimizer, original});
    }
  }
}

void ObjectTree::Reach(int id, const Step& step) {
  if (!IsId(id) || IsReached(id)) return;
  steps_[id] = step;
  reached_.push_back(id);
}

std::string ObjectTree::ChildKeyPathOf(int id) const {
  constexpr size_t kLongestPath = 1024;
  std::string path;
  for (; id != 0 && path.size() < kLongestPath; id = steps_[id].parent) {
    path.insert(0, EscapedLocalName(*steps_[id].name) + (path.empty() ? "" : "/"));
  }
  return id == 0 ? path : ".../" + path;
}

std::string ObjectTree::KeyPathOf(int id) const {
  const Step& step = steps_[id];
  if (step.slot_of < 0) return ChildKeyPathOf(id);
  return fmt::format("{}/.OPTIMIZER_SLOT/{}/{}", ChildKeyPathOf(step.slot_of), ChildKeyPathOf(step.parent),
                     EscapedLocalName(*step.name));
}

std::string ObjectTree::PythonPathOf(int id) const {
  // Bounded, so that many faults in a deep chain do not take quadratic time.
  constexpr int kMostSteps = 12;
  if (id != 0 && !HasPythonPath(id)) return "unnamed";
  std::string path;
  for (int step = 0; id != 0 && step < kMostSteps; ++step, id = steps_[id].parent) {
    path = fmt::format(".{}{}", *steps_[id].name, path);
  }
  return (id == 0 ? "root" : "root..") + path;
}

std::string_view ObjectTree::LocalNameOf(int id) {
  if (id == 0) return "root";
  if (local_names_.empty()) {
    local_names_.resize(steps_.size());
    for (const auto& parent : objects_.nodes()) {
      for (const auto& child : parent.children()) {
        const int held = child.node_id();
        if (IsId(held) && local_names_[held].empty()) local_names_[held] = child.local_name();
      }
    }
  }
  return local_names_[id];
}

}  // namespace modellint
