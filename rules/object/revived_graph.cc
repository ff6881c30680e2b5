#include "rules/object/revived_graph.h"

#include <cstddef>

#include <fmt/core.h>

#include "formats/tensorflow/graph/releases.h"

namespace modellint {

using tensorflow::SavedObject;

RevivedGraph::RevivedGraph(const Model& model) {
  const auto& programs = Program::AllIn(model);
  if (programs.empty() || !programs.front().is_object_based()) return;
  // The text parser drops what a newer release has added, which would look like values of no kind.
  if (model.document()->text() && IsAheadOfKnownReleases(programs.front())) return;
  program_ = &programs.front();
  for (const auto& entry : def().concrete_functions()) traces_[entry.key()] = &entry.value();
  FindParents();
}

void RevivedGraph::FindParents() {
  parents_.resize(size());
  if (parents_.empty()) return;
  std::vector<int> queue = {0};
  for (size_t next = 0; next < queue.size(); ++next) {
    const int id = queue[next];
    for (const auto& child : def().nodes(id).children()) {
      if (child.node_id() <= 0 || child.node_id() >= size() || parents_[child.node_id()].id >= 0) continue;
      parents_[child.node_id()] = {.id = id, .child_name = child.local_name()};
      queue.push_back(child.node_id());
    }
  }
}

const SavedObject* RevivedGraph::Object(int64_t id) const {
  return id >= 0 && id < size() ? &def().nodes(static_cast<int>(id)) : nullptr;
}

const tensorflow::SavedConcreteFunction* RevivedGraph::Trace(std::string_view name) const {
  const auto found = traces_.find(name);
  return found != traces_.end() ? found->second : nullptr;
}

std::string RevivedGraph::PathOf(int id) const {
  // Bounded, so that many faults in a deep chain do not take quadratic time.
  constexpr int kMostSteps = 12;
  if (id != 0 && parents_[id].id < 0) return "unnamed";
  std::string path;
  for (int step = 0; id != 0 && step < kMostSteps; ++step, id = parents_[id].id) {
    path = fmt::format(".{}{}", parents_[id].child_name, path);
  }
  return (id == 0 ? "root" : "root..") + path;
}

std::string RevivedGraph::Describe(int id) const {
  return id != 0 && parents_[id].id < 0 ? fmt::format("object {}", id) : fmt::format("object '{}'", PathOf(id));
}

std::span<const RevivedGraph> RevivedGraph::AllIn(const Model& model) {
  const auto& graph = model.Derived<RevivedGraph>();
  return {&graph, graph.program_ != nullptr ? size_t{1} : size_t{0}};
}

int ChildId(const SavedObject& object, std::string_view name) {
  int id = -1;
  for (const auto& child : object.children()) {
    if (child.local_name() == name) id = child.node_id();
  }
  return id;
}

std::vector<std::string_view> TraceNamesOf(const SavedObject& object) {
  if (object.has_bare_concrete_function()) return {object.bare_concrete_function().concrete_function_name()};
  const auto& names = object.function().concrete_functions();
  return {names.begin(), names.end()};
}

std::string_view KindPhrase(const SavedObject& object) {
  switch (object.kind_case()) {
    case SavedObject::kUserObject:
      return "a plain object";
    case SavedObject::kAsset:
      return "an asset";
    case SavedObject::kFunction:
    case SavedObject::kBareConcreteFunction:
      return "a function";
    case SavedObject::kVariable:
      return "a variable";
    case SavedObject::kConstant:
      return "a constant";
    case SavedObject::kResource:
      return "a resource";
    case SavedObject::kCapturedTensor:
      return "a captured tensor";
    case SavedObject::KIND_NOT_SET:
      break;
  }
  return "of no kind";
}

}  // namespace modellint
