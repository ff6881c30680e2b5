// Whether each object is what the loader takes it for, and whether there is an order to rebuild them in.
#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/cycles.h"
#include "base/text.h"
#include "engine/rule.h"
#include "rules/common/shared_causes.h"
#include "rules/object/object.h"
#include "rules/object/parameters.h"
#include "rules/object/revived_graph.h"

namespace modellint {
namespace {

using tensorflow::SavedObject;

void ObjectsHaveKinds(const RevivedGraph& graph, Reporter& out) {
  if (graph.size() == 0 && !graph.model().HasBrokenParts()) {
    out.Add(At(graph.def()), "root", "the object graph has no root object, so tf.saved_model.load fails");
  }
  for (int id = 0; id < graph.size(); ++id) {
    const SavedObject& object = *graph.Object(id);
    if (object.kind_case() != SavedObject::KIND_NOT_SET || graph.model().IsBroken(object)) continue;
    if (!SavedObject::GetReflection()->GetUnknownFields(object).empty()) continue;  // A kind of a newer release.
    out.Add(At(object), graph.PathOf(id),
            "{} is neither a variable, a function nor any other kind of object, so tf.saved_model.load fails",
            graph.Describe(id))
        .Because(
            CauseIn(graph.model(), {.things = "objects", .after = " are of no kind, so tf.saved_model.load fails"}));
  }
}

void CheckListChildren(const RevivedGraph& graph, int id, Reporter& out) {
  const SavedObject& list = *graph.Object(id);
  const auto& version = list.user_object().version();
  if (version.producer() < 1 || version.min_consumer() > 1) return;  // It is then revived as a plain object.
  for (int i = 0; i < list.children_size(); ++i) {
    const std::string& name = list.children(i).local_name();
    if (IsDigits(name)) continue;
    out.Add(At(list).Field("children", i).Field("local_name"), graph.PathOf(id),
            "{} is a list, but has a child called '{}' instead of an index, so tf.saved_model.load fails",
            graph.Describe(id), name);
    return;
  }
}

// Only what is certain: a plain object may have a `__call__`, and what has no kind is reported as such.
bool CannotBeCalled(const SavedObject& object) {
  if (object.has_user_object()) return ChildId(object, "__call__") < 0;
  return !object.has_function() && !object.has_bare_concrete_function() &&
         object.kind_case() != SavedObject::KIND_NOT_SET;
}

void CheckCalledOnLoad(const RevivedGraph& graph, int id, std::string_view role, int callee_id, Reporter& out) {
  const SavedObject* callee = graph.Object(callee_id);
  if (callee == nullptr || graph.model().IsBroken(*callee)) return;
  const bool has_no_trace = callee->has_function() && callee->function().concrete_functions().empty();
  if (!CannotBeCalled(*callee) && !has_no_trace) return;
  out.Add(At(*graph.Object(id)), graph.PathOf(id), "the {} of {} is {}, which tf.saved_model.load cannot call", role,
          graph.Describe(id), has_no_trace ? "a function without a trace" : KindPhrase(*callee));
}

void CheckResourceChildren(const RevivedGraph& graph, int id, Reporter& out) {
  const SavedObject& resource = *graph.Object(id);
  const auto is_creator = [](const auto& child) { return child.local_name() == "_create_resource"; };
  if (std::ranges::none_of(resource.children(), is_creator) &&
      std::ranges::none_of(resource.dependencies(), is_creator)) {
    out.Add(At(resource).Field("children"), graph.PathOf(id),
            "{} is a resource without the child '_create_resource', so tf.saved_model.load cannot make it",
            graph.Describe(id));
    return;
  }
  CheckCalledOnLoad(graph, id, "'_create_resource'", ChildId(resource, "_create_resource"), out);
  CheckCalledOnLoad(graph, id, "'_initialize'", ChildId(resource, "_initialize"), out);
}

void CheckConstantNode(const RevivedGraph& graph, int id, Reporter& out) {
  const SavedObject& constant = *graph.Object(id);
  const Node* node = graph.program().top().Find(constant.constant().operation());
  if (node == nullptr || graph.model().IsBroken(node->def()) || node->Attr("value") != nullptr) return;
  out.Add(At(constant).Field("constant").Field("operation"), graph.PathOf(id),
          "{} takes its value from node '{}', which is a {} and not a Const, so tf.saved_model.load fails",
          graph.Describe(id), node->name(), node->op());
}

void CheckCapturedTensor(const RevivedGraph& graph, int id, Reporter& out) {
  const auto& captured = graph.Object(id)->captured_tensor();
  const Place place = At(*graph.Object(id)).Field("captured_tensor");
  const Graph* function = graph.program().FindFunction(captured.concrete_function());
  if (function == nullptr) {
    out.Add(place.Field("concrete_function"), graph.PathOf(id),
            "{} is a tensor of function '{}', which is not in the library, so tf.saved_model.load fails",
            graph.Describe(id), captured.concrete_function());
    return;
  }
  // Python's name: `node:index` among all outputs, where an argument counts as a node with one output.
  const std::vector<std::string_view> parts = Split(captured.name(), ':');
  const int64_t port = parts.size() == 2 ? ParseNumber<int64_t>(parts[1]).value_or(-1) : -1;
  if (port == 0 && function->FindArgument(parts[0]) >= 0) return;
  const Node* node = port >= 0 ? function->Find(parts[0]) : nullptr;
  if (node != nullptr && (!node->output_ports().known() || port < node->output_ports().size())) return;
  out.Add(place.Field("name"), graph.PathOf(id),
          "{} is the tensor '{}', which function '{}' does not have, so tf.saved_model.load fails", graph.Describe(id),
          captured.name(), function->name());
}

// A registered class rebuilds itself in its own way, except that TensorFlow's table does so as any resource.
bool HasOwnLoader(const SavedObject& object) {
  return !object.registered_name().empty() && object.registered_name() != "tf.StaticHashTable";
}

void ObjectsFitTheirKinds(const RevivedGraph& graph, Reporter& out) {
  // A node or function that is missing here may be one that was already reported as damaged.
  const bool graph_is_sound = !graph.model().HasBrokenParts();
  for (int id = 0; id < graph.size(); ++id) {
    const SavedObject& object = *graph.Object(id);
    if (graph.model().IsBroken(object)) continue;
    if (object.has_constant()) CheckConstantNode(graph, id, out);
    if (object.has_captured_tensor() && graph_is_sound) CheckCapturedTensor(graph, id, out);
    if (HasOwnLoader(object)) continue;
    if (object.user_object().identifier() == "trackable_list_wrapper") CheckListChildren(graph, id, out);
    if (object.has_resource()) CheckResourceChildren(graph, id, out);
    for (const auto& saveable : object.saveable_objects()) {
      CheckCalledOnLoad(graph, id, "save function", saveable.value().save_function(), out);
      CheckCalledOnLoad(graph, id, "restore function", saveable.value().restore_function(), out);
    }
  }
}

// For each object, those that the loader must rebuild before it.
std::vector<std::vector<int>> LoadPrerequisites(const RevivedGraph& graph) {
  std::vector<std::vector<int>> needs(graph.size());
  for (int id = 0; id < graph.size(); ++id) {
    const SavedObject& object = *graph.Object(id);
    for (const auto& dependency : object.dependencies()) needs[id].push_back(dependency.node_id());
    if (object.has_resource()) needs[id].push_back(ChildId(object, "_create_resource"));
    for (const std::string_view name : TraceNamesOf(object)) {
      const auto* trace = graph.Trace(name);
      if (trace == nullptr || graph.model().IsBroken(*trace)) continue;
      needs[id].insert(needs[id].end(), trace->bound_inputs().begin(), trace->bound_inputs().end());
    }
    for (const auto& slot : object.slot_variables()) {
      if (graph.Object(slot.slot_variable_node_id()) == nullptr) continue;
      needs[slot.slot_variable_node_id()].push_back(id);
      needs[slot.slot_variable_node_id()].push_back(slot.original_variable_node_id());
    }
  }
  return needs;
}

void ObjectsCanBeOrdered(const RevivedGraph& graph, Reporter& out) {
  Digraph order;
  for (const std::vector<int>& needs : LoadPrerequisites(graph)) {
    order.AddVertex();
    for (const int need : needs) {
      const SavedObject* object = graph.Object(need);
      if (object != nullptr && !graph.model().IsBroken(*object)) order.AddEdge(need);
    }
  }
  for (const std::vector<size_t>& cycle : FindCycles(order)) {
    const int id = static_cast<int>(cycle.front());
    const std::string through = cycle.size() > 1 ? " through " + graph.Describe(static_cast<int>(cycle[1])) : "";
    out.Add(At(*graph.Object(id)), graph.PathOf(id),
            "{} depends on itself{}, so tf.saved_model.load finds no order to rebuild the objects in",
            graph.Describe(id), through);
  }
}

constexpr Rule kObjectKindRules[] = {
    {
        .id = "object/missing-kind",
        .summary = "An object of the object graph does not say what it is.",
        .details =
            "An entry of `object_graph_def.nodes` is none of `user_object`, `variable`, `function`, `asset` and the "
            "other kinds, or there is no entry at all. `tf.saved_model.load` refuses the model; the C++ loader and "
            "TensorFlow Serving never read the object graph.",
        .help = kExportObjectsAgain,
        .check = Each<ObjectsHaveKinds>,
    },
    {
        .id = "object/kind-mismatch",
        .summary = "An object lacks what its kind needs to be rebuilt.",
        .details =
            "A list has a child whose name is no index; a resource has no `_create_resource`; a resource's creator "
            "or initialiser, or a save or restore function, cannot be called; a constant names a node without a "
            "value; or a captured tensor names a function or tensor that does not exist. `tf.saved_model.load` "
            "refuses the model.",
        .help = kExportObjectsAgain,
        .check = Each<ObjectsFitTheirKinds>,
    },
    {
        .id = "object/dependency-cycle",
        .summary = "Objects need each other to be rebuilt.",
        .details =
            "`tf.saved_model.load` rebuilds a function after what it captures, a resource after its creator, a slot "
            "after its optimizer and variable, and any object after its `dependencies`. It refuses a model in which "
            "these form a cycle. A cycle of plain `children` is fine.",
        .help = kExportObjectsAgain,
        .check = Each<ObjectsCanBeOrdered>,
    },
};

}  // namespace

RuleTable ObjectKindRules() { return kObjectKindRules; }

}  // namespace modellint
