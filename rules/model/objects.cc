#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include <fmt/core.h>

#include "base/text.h"
#include "engine/rule.h"
#include "formats/tensorflow/graph/call_graph.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/saved_model/object_tree.h"
#include "rules/common/graph_wording.h"
#include "rules/common/shared_causes.h"

namespace modellint {
namespace {

class ObjectReferenceCheck {
 public:
  ObjectReferenceCheck(const Program& program, Reporter& out)
      : program_(program), objects_(program.meta_graph()->object_graph_def()), out_(out) {
    for (const auto& trace : objects_.concrete_functions()) traces_.insert(trace.key());
  }

  void Run() {
    for (int id = 0; id < objects_.nodes_size(); ++id) {
      CheckIds(id);
      CheckKind(id);
    }
    for (const auto& trace : objects_.concrete_functions()) CheckTraceHasFunction(trace.key(), trace.value());
  }

 private:
  std::string_view NameOfObject(int id) {
    if (!tree_) tree_.emplace(objects_);
    return tree_->LocalNameOf(id);
  }

  std::string Describe(int id) {
    if (id == 0) return "the root object";
    return NameOfObject(id).empty() ? fmt::format("object {}", id) : fmt::format("object '{}'", NameOfObject(id));
  }

  bool IsObjectId(int id) const { return id >= 0 && id < objects_.nodes_size(); }

  struct Reference {
    std::string_view field;
    int position;
    std::string_view role;
    std::string_view name;
    std::string_view id_field = "node_id";
  };

  void CheckId(int holder, int id, const Reference& reference) {
    if (IsObjectId(id)) return;
    out_.Add(At(objects_.nodes(holder)).Field(reference.field, reference.position).Field(reference.id_field),
             reference.name, "{} '{}' of {} is object {}, but the ids go from 0 to {}", reference.role, reference.name,
             Describe(holder), id, objects_.nodes_size() - 1)
        .Because(CauseIn(program_.model(), {.things = "references",
                                            .after = fmt::format(" lead to no object: the ids go from 0 to {}",
                                                                 objects_.nodes_size() - 1),
                                            .least = kManyFaults}));
  }

  void CheckIds(int id) {
    const tensorflow::SavedObject& object = objects_.nodes(id);
    for (int i = 0; const auto& child : object.children()) {
      CheckId(id, child.node_id(), {"children", i++, "child", child.local_name()});
    }
    for (int i = 0; const auto& dependency : object.dependencies()) {
      CheckId(id, dependency.node_id(), {"dependencies", i++, "dependency", dependency.local_name()});
    }
    for (int i = 0; const auto& slot : object.slot_variables()) {
      CheckId(id, slot.original_variable_node_id(),
              {"slot_variables", i, "the variable for slot", slot.slot_name(), "original_variable_node_id"});
      CheckId(id, slot.slot_variable_node_id(),
              {"slot_variables", i++, "slot", slot.slot_name(), "slot_variable_node_id"});
    }
    for (int i = 0; const auto& saveable : object.saveable_objects()) {
      CheckId(id, saveable.value().save_function(),
              {"saveable_objects", i, "the save function for", saveable.key(), "value"});
      CheckId(id, saveable.value().restore_function(),
              {"saveable_objects", i++, "the restore function for", saveable.key(), "value"});
    }
  }

  void CheckTraceExists(int id, const std::string& trace, const Place& place) {
    if (traces_.contains(trace) || !missing_traces_.insert(trace).second) return;
    const auto& traces = objects_.concrete_functions();
    out_.Add(place, trace, "{} has trace '{}', which is not in `concrete_functions`{}", Describe(id), trace,
             out_.Suggest(trace, traces, [](const auto& t) -> std::string_view { return t.key(); }))
        .Because(CauseIn(program_.model(), {.before = "objects have ",
                                            .things = "traces",
                                            .after = " that are not in `concrete_functions`",
                                            .least = kManyFaults}));
  }

  void CheckKind(int id) {
    const tensorflow::SavedObject& object = objects_.nodes(id);
    for (int i = 0; const std::string& trace : object.function().concrete_functions()) {
      CheckTraceExists(id, trace, At(object).Field("function").Field("concrete_functions", i++));
    }
    if (object.has_bare_concrete_function()) {
      CheckTraceExists(id, object.bare_concrete_function().concrete_function_name(),
                       At(object).Field("bare_concrete_function").Field("concrete_function_name"));
    }
    const int assets = program_.meta_graph()->asset_file_def_size();
    if (const int index = object.asset().asset_file_def_index(); object.has_asset() && (index < 0 || index >= assets)) {
      out_.Add(At(object).Field("asset").Field("asset_file_def_index"), NameOfObject(id),
               "{} is asset {}, counting from 0, but the model declares {}", Describe(id), index,
               Counted(assets, "asset"));
    }
    const std::string& operation = object.constant().operation();
    if (object.has_constant() && program_.top().Find(operation) == nullptr) {
      out_.Add(At(object).Field("constant").Field("operation"), operation,
               "{} is the constant '{}', which is not in the graph{}", Describe(id), operation,
               SuggestNode(out_, program_.top(), operation))
          .Because(CauseIn(program_.model(), {.before = "objects are ",
                                              .things = "constants",
                                              .after = " that are not in the graph",
                                              .least = kManyFaults}));
    }
  }

  void CheckTraceHasFunction(const std::string& name, const tensorflow::SavedConcreteFunction& trace) {
    if (program_.FindFunction(name) != nullptr || CallGraph::Of(program_).IsMissing(name)) return;
    for (const auto& gradient : program_.library()->registered_gradients()) {
      if (gradient.gradient_func() == name && program_.model().IsBroken(gradient)) return;
    }
    out_.Add(At(trace), name, "trace '{}' has no function in the library{}", name,
             SuggestFunction(out_, program_, name))
        .Because(CauseIn(program_.model(),
                         {.things = "traces", .after = " have no function in the library", .least = kManyFaults}));
  }

  const Program& program_;
  const tensorflow::SavedObjectGraph& objects_;
  Reporter& out_;
  std::unordered_set<std::string_view> traces_;
  std::unordered_set<std::string_view> missing_traces_;
  std::optional<ObjectTree> tree_;  // Only findings need it.
};

void ObjectReferencesResolve(const Program& program, Reporter& out) {
  if (program.is_object_based()) ObjectReferenceCheck(program, out).Run();
}

// Empty if the object can stand for a tensor.
std::string WhyNotCapturable(const tensorflow::SavedObjectGraph& objects, int id) {
  if (id < 0 || id >= objects.nodes_size()) return fmt::format("but the ids go from 0 to {}", objects.nodes_size() - 1);
  const tensorflow::SavedObject& object = objects.nodes(id);
  if (object.has_function() || object.has_bare_concrete_function()) return "which is a function and no tensor";
  // A table or a variable can be saved all by itself.
  const bool is_tensor = object.has_resource() || object.has_variable() || object.has_asset();
  return id == 0 && !is_tensor ? "which is the root object and no tensor" : "";
}

void CheckSignatureWrapper(const Program& program, const tensorflow::SavedBareConcreteFunction& wrapper,
                           const tensorflow::SavedConcreteFunction& trace, Reporter& out) {
  const Graph* function = program.FindFunction(wrapper.concrete_function_name());
  if (function == nullptr || program.model().IsBroken(*function->function())) return;
  const int inputs = function->function()->signature().input_arg_size();
  if (wrapper.argument_keywords_size() + trace.bound_inputs_size() == inputs) return;
  if (CallGraph::Of(program).HasBrokenCaller(*function)) return;
  out.Add(At(trace).Field("bound_inputs"), function->name(), "{} takes {}, but gets {} and {}", function->Describe(),
          Counted(inputs, "input"), Counted(wrapper.argument_keywords_size(), "keyword argument"),
          Counted(trace.bound_inputs_size(), "captured object"));
}

void BoundInputsAreTensors(const Program& program, Reporter& out) {
  if (!program.is_object_based()) return;
  const tensorflow::SavedObjectGraph& objects = program.meta_graph()->object_graph_def();
  std::unordered_map<std::string_view, const tensorflow::SavedConcreteFunction*> wrappers;
  for (const auto& entry : objects.concrete_functions()) {
    const tensorflow::SavedConcreteFunction& trace = entry.value();
    std::string why;
    for (int i = 0; i < trace.bound_inputs_size() && why.empty(); ++i) {
      why = WhyNotCapturable(objects, trace.bound_inputs(i));
      if (why.empty()) continue;
      out.Add(At(trace).Field("bound_inputs", i), entry.key(), "function '{}' captures object {}, {}", entry.key(),
              trace.bound_inputs(i), why)
          .Because(CauseIn(
              program.model(),
              {.things = "functions", .after = fmt::format(" capture object {}, {}", trace.bound_inputs(i), why)}));
    }
    if (why.empty() && Contains(entry.key(), "signature_wrapper")) wrappers[entry.key()] = &trace;
  }
  for (const tensorflow::SavedObject& object : objects.nodes()) {
    if (const auto wrapper = wrappers.extract(object.bare_concrete_function().concrete_function_name())) {
      CheckSignatureWrapper(program, object.bare_concrete_function(), *wrapper.mapped(), out);
    }
  }
}

constexpr Rule kModelObjectRules[] = {
    {
        .id = "model/object-graph",
        .summary = "The object graph refers to something that does not exist.",
        .details = "An id of a child, dependency, slot variable or saveable is no object; a function has a trace that "
                   "`concrete_functions` lacks; a trace has no function in the library; an asset's index is out of "
                   "range; or a constant's node is not in the graph. `tf.saved_model.load` fails, except on a "
                   "negative id, which silently picks an object from the end. Other loaders never read the objects.",
        .help = "export the model again; tools that edit only the graph leave the objects out of step",
        .check = Each<ObjectReferencesResolve>,
    },
    {
        .id = "model/bound-inputs",
        .summary = "A function captures the wrong objects.",
        .details = "A bound input is no object, or is the root or a function, and `tf.saved_model.load` fails. Or the "
                   "keyword arguments and bound inputs of a signature do not add up to its function's inputs, and "
                   "calling it from Python fails.",
        .help = "export the model again",
        .check = Each<BoundInputsAreTensors>,
    },
};

}  // namespace

RuleTable ModelObjectRules() { return kModelObjectRules; }

}  // namespace modellint
