// Whether a variable's description is well formed and agrees with the graph.
#include <string>
#include <string_view>
#include <vector>

#include <google/protobuf/util/message_differencer.h>

#include "base/text.h"
#include "engine/rule.h"
#include "formats/tensorflow/restore/variables.h"
#include "model/protobuf/protobuf_compat.h"
#include "rules/common/shared_causes.h"
#include "rules/common/variable_names.h"

namespace modellint {
namespace {

void SavedVariableIsWellFormed(const Variable& variable, Reporter& out) {
  if (!IsDefinedType(variable.dtype())) {
    out.Add(variable.FieldPlace("dtype"), variable.name(), "variable '{}' has {}", variable.name(),
            variable.dtype() == tensorflow::DT_INVALID ? "no dtype" : "the undefined " + TypeName(variable.dtype()));
    return;
  }
  for (int axis = 0; axis < variable.saved->shape().dim_size(); ++axis) {
    const int64_t size = variable.saved->shape().dim(axis).size();
    if (size >= Shape::kUnknown) continue;
    out.Add(variable.FieldPlace("shape").Field("dim", axis).Field("size"), variable.name(),
            "variable '{}' has the size {} in dimension {}; only -1 stands for an unknown size", variable.name(), size,
            axis);
    return;
  }
}

void VariablesAreWellFormed(const Model& model, Reporter& out) {
  for (const Program& program : Program::AllIn(model)) {
    for (const Fault& fault : UnparseableVariablesOf(program)) out.Add(fault);
  }
  for (const Variable* variable : Variable::AllIn(model)) {
    if (variable->saved != nullptr) {
      SavedVariableIsWellFormed(*variable, out);
    } else if (variable->def->has_save_slice_info_def() && variable->def->save_slice_info_def().full_name().empty()) {
      out.Add(variable->FieldPlace("save_slice_info_def"), variable->name(),
              "variable '{}' is a slice, but its full_name is empty, so saving it aborts the process",
              variable->name());
    }
  }
}

// Old resource variables do not name their snapshot.
std::string SnapshotNameOf(const tensorflow::VariableDef& def) {
  if (!def.is_resource() || !def.snapshot_name().empty()) return def.snapshot_name();
  return std::string(NodeNameOf(def.variable_name())) + "/Read/ReadVariableOp:0";
}

void VariableNamesResolve(const Variable& variable, Reporter& out) {
  if (variable.def == nullptr || variable.program == nullptr) return;
  const tensorflow::VariableDef& def = *variable.def;
  const auto resolves = [&](std::string_view field, std::string_view name, bool needs_index) {
    const auto problem = GraphElementProblem(variable.program->top(), name, needs_index, out);
    if (!problem) return true;
    const std::string owner = def.variable_name().empty() || field == "variable_name"
                                  ? fmt::format("a variable in '{}'", variable.collection)
                                  : fmt::format("variable '{}'", variable.name());
    out.Add(variable.FieldPlace(field), variable.name(), "{} cannot be imported: its {} {}", owner, field, *problem)
        .Because(CauseIn(variable.program->model(),
                         {.things = "variables",
                          .after = fmt::format(" cannot be imported: the {} of each is not in the graph", field),
                          .least = kManyFaults}));
    return false;
  };
  const bool names_tensor = variable.node != nullptr && def.variable_name().ends_with(":0");
  if ((names_tensor || resolves("variable_name", def.variable_name(), def.is_resource())) &&
      (variable.initializer != nullptr || resolves("initializer_name", def.initializer_name(), false)) &&
      (variable.snapshot != nullptr || resolves("snapshot_name", SnapshotNameOf(def), false)) &&
      !def.initial_value_name().empty()) {
    resolves("initial_value_name", def.initial_value_name(), false);
  }
}

// A VariableDef that has its node, and that no earlier rule has found broken.
bool IsResolvedVariable(const Variable& variable) {
  if (variable.node == nullptr) return false;
  const Model& model = variable.program->model();
  return !model.IsBroken(*variable.def) && !model.IsBroken(variable.node->def());
}

void VariableKindFitsNode(const Variable& variable, Reporter& out) {
  if (!IsResolvedVariable(variable)) return;
  const Node& node = *variable.node;
  if (!IsVariableNode(node)) {
    out.Add(variable.FieldPlace("variable_name"), variable.name(),
            "'{}' is listed in '{}', but it is a {} node and no variable", variable.name(), variable.collection,
            node.op())
        .Help("keep only variables in the collection")
        .Because(CauseIn(variable.program->model(), {.things = "entries",
                                                     .after = fmt::format(" of '{}' are {} nodes and no variables",
                                                                          variable.collection, node.op())}));
  } else if (variable.def->is_resource() != (node.op() == "VarHandleOp")) {
    out.Add(variable.FieldPlace("is_resource"), variable.name(),
            "variable '{}' has is_resource {}, but its node is a {}", variable.name(), variable.def->is_resource(),
            node.op())
        .Because(
            CauseIn(variable.program->model(), {.things = "variables",
                                                .after = fmt::format(" have is_resource {}, but their nodes are {}",
                                                                     variable.def->is_resource(), node.op())}));
  }
}

void VariableRefersToItself(const Variable& variable, Reporter& out) {
  if (!IsResolvedVariable(variable) || !IsVariableNode(*variable.node)) return;
  const Node* read = VariableBehind(variable.snapshot);
  if (read != nullptr && read != variable.node) {
    out.Add(variable.FieldPlace("snapshot_name"), variable.name(),
            "the snapshot '{}' of variable '{}' reads variable '{}', so expressions get that one's value",
            variable.def->snapshot_name(), variable.name(), read->name());
  }
  const Node* initializer = variable.initializer;
  if (initializer == nullptr || !IsAssignNode(*initializer)) return;
  const Node* assigned = VariableBehind(initializer->InputNode(0));
  if (assigned != nullptr && assigned != variable.node) {
    out.Add(variable.FieldPlace("initializer_name"), variable.name(),
            "the initializer '{}' of variable '{}' assigns variable '{}', so '{}' stays uninitialized",
            initializer->name(), variable.name(), assigned->name(), variable.name());
  }
}

std::string DifferingVariableFields(const tensorflow::VariableDef& left, const tensorflow::VariableDef& right) {
  const google::protobuf::Descriptor& type = *tensorflow::VariableDef::descriptor();
  std::vector<std::string_view> names;
  for (int i = 0; i < type.field_count(); ++i) {
    if (!google::protobuf::util::MessageDifferencer().CompareWithFields(left, right, {type.field(i)},
                                                                        {type.field(i)})) {
      names.push_back(View(type.field(i)->name()));
    }
  }
  return names.empty() ? "unknown fields" : QuotedList(names);
}

void VariableIsListedOnce(const Variable& variable, Reporter& out) {
  if (variable.def == nullptr || variable.program == nullptr) return;
  const Model& model = variable.program->model();
  const Variable* other = variable.conflicts_with;
  if (model.IsBroken(*variable.def) || (other != nullptr && model.IsBroken(*other->def))) return;
  if (!variable.listed_twice_in.empty()) {
    out.Add(At(*variable.def), variable.name(), "variable '{}' is in the collection '{}' twice{}", variable.name(),
            variable.listed_twice_in,
            variable.listed_twice_in == "trainable_variables" ? ", so its gradient is applied twice" : "")
        .Because(CauseIn(model, {.things = "variables",
                                 .after = fmt::format(" are in the collection '{}' twice{}", variable.listed_twice_in,
                                                      variable.listed_twice_in == "trainable_variables"
                                                          ? ", so their gradients are applied twice"
                                                          : "")}));
  } else if (other != nullptr) {
    out.Add(At(*variable.def), variable.name(), "the collections '{}' and '{}' disagree about variable '{}', in {}",
            other->collection, variable.collection, variable.name(),
            DifferingVariableFields(*other->def, *variable.def))
        .Help("write the same VariableDef into every collection")
        .Because(CauseIn(model, {.before = fmt::format("the collections '{}' and '{}' disagree about ",
                                                       other->collection, variable.collection),
                                 .things = "variables",
                                 .after = ", in " + DifferingVariableFields(*other->def, *variable.def)}));
  }
}

constexpr Rule kVariableDefinitionRules[] = {
    {
        .id = "variable/malformed",
        .severity = Severity::kError,
        .summary = "A variable's description cannot be used.",
        .details = "A value of a variable collection is no `VariableDef`; a slice has an empty `full_name`; or a "
                   "`SavedVariable` has no valid dtype, or a dimension below -1. Loading fails, except for the empty "
                   "name, which aborts the process in `Saver.save`.",
        .help = "export the model again, and check any tool that rewrites it",
        .check = VariablesAreWellFormed,
    },
    {
        .id = "variable/unresolved-name",
        .severity = Severity::kError,
        .summary = "A VariableDef names a node or output that the graph lacks.",
        .details =
            "`variable_name`, `initializer_name`, `snapshot_name` and a non-empty `initial_value_name` must be in "
            "the graph, or `import_meta_graph` fails. A resource variable's name needs its `:0`, and its empty "
            "snapshot stands for `NAME/Read/ReadVariableOp:0`.",
        .help = "when you prune or rename nodes, update the variable collections too, or clear them",
        .check = Each<VariableNamesResolve>,
    },
    {
        .id = "variable/kind-mismatch",
        .severity = Severity::kError,
        .summary = "A VariableDef's node is not the kind of variable that it claims.",
        .details = "With `is_resource` the node must be a `VarHandleOp`, and otherwise a `VariableV2` or `Variable`. "
                   "Some of these faults import without complaint: reads then give a handle, and a new saver fails.",
        .help = "set `is_resource` if and only if the node is a VarHandleOp",
        .check = Each<VariableKindFitsNode>,
    },
    {
        .id = "variable/foreign-reference",
        .severity = Severity::kError,
        .summary = "A variable's snapshot or initializer belongs to another variable.",
        .details = "Followed through `Identity` and `ReadVariableOp`, the snapshot or the initializer's target is a "
                   "different variable. The graph imports, and then expressions get the other variable's value, or "
                   "this one is never initialized.",
        .help = "point the VariableDef at the variable's own read and assign nodes",
        .check = Each<VariableRefersToItself>,
    },
    {
        .id = "variable/duplicate",
        .severity = Severity::kWarning,
        .summary = "A variable is listed twice, or described in two ways.",
        .details = "One name is twice in `variables` or `trainable_variables`, or two unequal `VariableDef`s have the "
                   "same name. The graph imports, but an optimizer applies the gradient twice, and a new saver over "
                   "both copies fails.",
        .help = "add the variable to the collection only once; creating it usually does so already",
        .check = Each<VariableIsListedOnce>,
    },
};

}  // namespace

RuleTable VariableDefinitionRules() { return kVariableDefinitionRules; }

}  // namespace modellint
