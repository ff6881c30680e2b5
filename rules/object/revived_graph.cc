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
  tree_.emplace(def());
}

const SavedObject* RevivedGraph::Object(int64_t id) const {
  return id >= 0 && id < size() ? &def().nodes(static_cast<int>(id)) : nullptr;
}

const tensorflow::SavedConcreteFunction* RevivedGraph::Trace(std::string_view name) const {
  const auto found = traces_.find(name);
  return found != traces_.end() ? found->second : nullptr;
}

std::string RevivedGraph::Describe(int id) const {
  return id != 0 && !tree_->HasPythonPath(id) ? fmt::format("object {}", id) : fmt::format("object '{}'", PathOf(id));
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
