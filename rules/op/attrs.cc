#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "base/text.h"
#include "base/wildcard.h"
#include "engine/rule.h"
#include "formats/tensorflow/graph/attr_check.h"
#include "formats/tensorflow/graph/attr_place.h"
#include "formats/tensorflow/graph/call_graph.h"
#include "formats/tensorflow/graph/edge_types.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/graph/op_registry.h"
#include "formats/tensorflow/graph/ports.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/releases.h"
#include "model/dtype.h"
#include "model/protobuf/map_entries.h"
#include "rules/common/graph_wording.h"
#include "rules/common/shared_causes.h"

namespace modellint {
namespace {

using AttrDef = tensorflow::OpDef::AttrDef;

std::string AllowedValuesText(const AttrDef& def) {
  constexpr size_t kShownValues = 8;
  const auto& allowed = def.allowed_values().list();
  std::vector<std::string> names(allowed.s().begin(), allowed.s().end());
  for (const int type : allowed.type()) names.push_back(TypeName(static_cast<DataType>(type)));
  return QuotedList(names, kShownValues);
}

std::string OffendingValueText(const tensorflow::AttrValue& value, int element) {
  if (value.list().s_size() > 0) return fmt::format("'{}'", value.list().s(element));
  if (value.value_case() == tensorflow::AttrValue::kS) return fmt::format("'{}'", value.s());
  const DataType type = value.has_list() ? value.list().type(element) : value.type();
  return type == tensorflow::DT_INVALID ? "DT_INVALID" : TypeName(type);
}

// The end of a sentence that starts with the attr.
std::string WhyBadAttr(const Node& node, const AttrDef& def, const tensorflow::AttrValue& value, AttrVerdict verdict) {
  const std::string_view verb = value.has_list() ? "lists" : "is";
  switch (verdict.problem) {
    case AttrProblem::kInvalidType:
      return fmt::format("{} {}, which is no valid type for an attr in {}", verb,
                         OffendingValueText(value, verdict.element), TargetName(node.graph().program().model()));
    case AttrProblem::kNotAllowed:
      return fmt::format("{} {}, but op '{}' only takes {}", verb, OffendingValueText(value, verdict.element),
                         node.op(), AllowedValuesText(def));
    case AttrProblem::kBelowMinimum:
      if (def.type() == "int")
        return fmt::format("is {}, but op '{}' needs at least {}", value.i(), node.op(), def.minimum());
      return fmt::format("is too short: op '{}' needs at least {}", node.op(), Counted(def.minimum(), "element"));
    default:
      return fmt::format("holds {}, but op '{}' declares it as {}", KindOfAttr(value), node.op(), def.type());
  }
}

// The oldest release after the target in which the op declares the attr, and takes `value` for it.
const OpRegistry* LaterReleaseTaking(const Node& node, std::string_view attr, const tensorflow::AttrValue& value) {
  for (const OpRegistry& release : OpRegistry::All()) {
    if (release.graph_version() <= TargetOps(node.graph().program().model()).graph_version()) continue;
    const tensorflow::OpDef* op = release.Find(node.op());
    const AttrDef* def = op != nullptr ? FindAttrDef(*op, attr) : nullptr;
    if (def != nullptr && CheckAttr(*def, value).ok()) return &release;
  }
  return nullptr;
}

// Releases add types, allowed values and kinds of value.
bool MayBeNewerValue(const tensorflow::AttrValue& value, AttrVerdict verdict) {
  return verdict.problem == AttrProblem::kNotAllowed || verdict.problem == AttrProblem::kInvalidType ||
         value.value_case() == tensorflow::AttrValue::VALUE_NOT_SET;
}

void ReportBadAttrValue(const Node& node, const AttrDef& def, size_t count, Reporter& out) {
  const tensorflow::AttrValue& value = *Lookup(node.def().attr(), def.name());
  const AttrVerdict verdict = CheckAttr(def, value);
  Finding& finding = out.Add(AttrValuePlace(node, def.name()), node.QualifiedName(), "attr '{}' of {}{} {}", def.name(),
                             node.Describe(), AndMore(count), WhyBadAttr(node, def, value, verdict));
  if (const OpRegistry* later = LaterReleaseTaking(node, def.name(), value)) {
    finding.Help("TensorFlow {} is the first release that takes this value", later->release());
  } else if (IsAheadOfKnownReleases(node.graph().program()) && MayBeNewerValue(value, verdict)) {
    finding.AtMost(Severity::kWarning).Help("a newer release than modellint knows wrote the model, and may take it");
  }
}

void ReportMissingAttr(const Node& node, const AttrDef& def, size_t count, Reporter& out) {
  NearestName misspelt(def.name());
  for (const auto& entry : node.def().attr()) {
    if (FindAttrDef(*node.op_def(), entry.key()) == nullptr) misspelt.Consider(entry.key());
  }
  Finding& finding =
      out.Add(node.place().Field("op"), node.QualifiedName(),
              "{}{} lacks attr '{}', for which op '{}' has no default{}", node.Describe(), AndMore(count), def.name(),
              node.op(), misspelt.best() ? fmt::format("; is '{}' a misspelling of it?", *misspelt.best()) : "");
  finding.Help("give it a value of kind {}", def.type())
      .Because(CauseIn(node.graph().program().model(),
                       {.before = "the nodes of ",
                        .things = "ops",
                        .of = "such as ",
                        .after = fmt::format(" lack attr '{}', which has no default", def.name()),
                        .least = kManyFaults}));
  // Exporters strip defaults, and a release can give an old attr one.
  if (IsAheadOfKnownReleases(node.graph().program())) {
    finding.AtMost(Severity::kWarning).Help("a newer release than modellint knows wrote the model, and may have one");
  }
}

struct FaultyAttr {
  const Node* node;
  const AttrDef* def;
};

// An op that takes any type still takes none that the release lacks.
void ReportLateTypes(const Program& program, Reporter& out) {
  const OpRegistry& target = TargetOps(program.model());
  Tally<std::pair<FaultyAttr, const LateType*>> late;
  for (const NodeSurvey::Nodes& nodes : NodeSurvey::Of(program).by_types()) {
    for (const AttrDef& def : nodes.front()->op_def()->attr()) {
      const tensorflow::AttrValue* value =
          def.type() == "type" || def.type() == "list(type)" ? nodes.front()->Attr(def.name()) : nullptr;
      const LateType* type = value != nullptr ? TypeLackedBy(target, *value) : nullptr;
      if (type == nullptr || !CheckAttr(def, *value).ok()) continue;
      for (const Node* node : nodes) late.Add(TypeName(type->type), {{node, &def}, type});
      break;
    }
  }
  for (const auto& [name, use, count] : late.groups()) {
    const auto& [attr, type] = use;
    out.Add(AttrValuePlace(*attr.node, attr.def->name()), attr.node->QualifiedName(),
            "{}{} uses the type {}, which {} lacks; it is first in {}", attr.node->Describe(), AndMore(count), name,
            TargetName(program.model()), type->since)
        .Help("load the model in TensorFlow {} or later", type->since);
  }
}

void ReportFaultyAttrs(const Program& program, Reporter& out) {
  Tally<FaultyAttr> faulty;
  for (const Node* node : NodeSurvey::Of(program).with_bad_attrs()) {
    for (const AttrDef& def : node->op_def()->attr()) {
      const tensorflow::AttrValue* value = Lookup(node->def().attr(), def.name());
      // What a call leaves out is function/unbound-attr.
      if (value == nullptr ? def.has_default_value() || node->callee() != nullptr : CheckAttr(def, *value).ok())
        continue;
      const std::string why = value != nullptr ? WhyBadAttr(*node, def, *value, CheckAttr(def, *value)) : "";
      faulty.Add(fmt::format("{} {} {}", node->op(), def.name(), why), {node, &def});
      if (value == nullptr && node->def().attr().empty()) break;  // All its attrs were lost at once.
    }
  }
  for (const auto& [key, attr, count] : faulty.groups()) {
    const bool is_given = Lookup(attr.node->def().attr(), attr.def->name()) != nullptr;
    (is_given ? ReportBadAttrValue : ReportMissingAttr)(*attr.node, *attr.def, count, out);
  }
}

void InputCountFitsOp(const Node& node, Reporter& out) {
  const Ports& ports = node.input_ports();
  const std::optional<int64_t> given = DataInputCount(node);
  if (!ports.known() || !given || *given == ports.size() || node.callee() != nullptr) return;
  const Program& program = node.graph().program();
  if (program.model().IsBroken(node.def())) return;
  std::vector<std::string> wanted;
  for (const auto& arg : node.op_def()->input_arg()) {
    const auto range = ports.RangeOf(arg.name());
    const bool is_list = !arg.number_attr().empty() || !arg.type_list_attr().empty();
    wanted.push_back(is_list && range ? fmt::format("{}[{}]", arg.name(), range->count) : arg.name());
  }
  const std::string problem = fmt::format("has {}, but op '{}' takes {}{}", Counted(*given, "data input"), node.op(),
                                          ports.size(), wanted.empty() ? "" : ": " + QuotedList(wanted));
  // The first input too many, or the last of too few.
  const int64_t position = std::min<int64_t>({ports.size(), *given - 1, std::ssize(node.inputs()) - 1});
  out.Add(position < 0 ? node.place().Field("op") : node.place().Field("input", position), node.QualifiedName(),
          "{} {}", node.Describe(), problem)
      .Because(CauseIn(program.model(), {.before = "each of ", .things = "nodes", .after = " " + problem}));
}

struct UndeclaredAttr {
  const Node* node;
  const tensorflow::NodeDef::AttrEntry* entry;
};

// Most attrs that later releases add are names or hints for speed. Without these, an op computes something else.
constexpr std::string_view kAttrsThatChangeResults =
    "T* bad_indices_policy batch_group_count blank_index drop_remainder index_type offset perturb_singular "
    "resize_if_index_out_of_bounds rounds shape_type stop_on_empty_dataset";

bool IsDefaultIn(const tensorflow::OpDef* op, const tensorflow::NodeDef::AttrEntry& entry) {
  const AttrDef* def = op != nullptr ? FindAttrDef(*op, entry.key()) : nullptr;
  return def != nullptr && def->has_default_value() &&
         def->default_value().SerializeAsString() == entry.value().SerializeAsString();
}

bool HasDefaultOfWriter(const Node& node, const tensorflow::NodeDef::AttrEntry& entry) {
  const tensorflow::MetaGraphDef* meta_graph = node.graph().program().meta_graph();
  if (meta_graph == nullptr) return false;
  const auto& written_with = meta_graph->meta_info_def().stripped_op_list().op();
  return std::any_of(written_with.begin(), written_with.end(),
                     [&](const tensorflow::OpDef& op) { return op.name() == node.op() && IsDefaultIn(&op, entry); });
}

// Ignoring an attr changes nothing if it has the default of a release that declares it: a later one, or the writer.
bool HasDefaultOfOtherRelease(const Node& node, const tensorflow::NodeDef::AttrEntry& entry) {
  return IsDefaultIn(OpRegistry::Newest().Find(node.op()), entry) || HasDefaultOfWriter(node, entry);
}

Tally<UndeclaredAttr> UndeclaredAttrsOf(const Program& program) {
  const bool are_refused = RefusesUnknownAttrs(TargetOps(program.model()));
  Tally<UndeclaredAttr> undeclared;
  for (const Node* node : NodeSurvey::Of(program).with_undeclared_attrs()) {
    if (node->callee() != nullptr || program.model().IsBroken(node->def())) continue;
    for (const auto& entry : node->def().attr()) {
      if (IsInternalAttr(entry.key()) || FindAttrDef(*node->op_def(), entry.key()) != nullptr) continue;
      if (!are_refused && HasDefaultOfOtherRelease(*node, entry)) continue;
      undeclared.Add(fmt::format("{} {}", node->op(), entry.key()), {node, &entry});
    }
  }
  return undeclared;
}

// `outcome` says what the target does with the attr.
Finding& ReportUndeclaredAttr(const UndeclaredAttr& attr, size_t count, std::string_view outcome, Reporter& out) {
  const Node& node = *attr.node;
  const std::string& name = attr.entry->key();
  const OpRegistry* later = LaterReleaseTaking(node, name, attr.entry->value());
  const auto name_of = [](const AttrDef& def) -> std::string_view { return def.name(); };
  Finding& finding = out.Add(node.place().Key("attr", name), fmt::format("{}.{}", node.op(), name),
                             "{}{} has attr '{}', which op '{}' lacks in {}, so {}{}", node.Describe(), AndMore(count),
                             name, node.op(), TargetName(node.graph().program().model()), outcome,
                             later != nullptr ? fmt::format("; it is first in {}", later->release())
                                              : out.Suggest(name, node.op_def()->attr(), name_of));
  if (later == nullptr) return finding.Help("correct the name, or remove the attr");
  return finding.Help("load the model in TensorFlow {} or later", later->release());
}

void ReportRefusedAttrs(const Program& program, Reporter& out) {
  const Tally<UndeclaredAttr> undeclared = UndeclaredAttrsOf(program);
  for (const auto& [key, attr, count] : undeclared.groups()) {
    const Graph& graph = attr.node->graph();
    if (!graph.is_function() && !program.is_object_based() && HasDefaultOfWriter(*attr.node, *attr.entry)) {
      ReportUndeclaredAttr(attr, count, "only Python, which drops the writer's defaults, loads the node", out)
          .AtMost(Severity::kWarning)
          .Help("export the model with `strip_default_attrs=True`");
      continue;
    }
    Finding& finding = ReportUndeclaredAttr(attr, count, "the node is refused", out);
    if (!program.is_bare() && !program.is_object_based() && !CallGraph::Of(program).IsUsed(graph)) {
      finding.AtMost(Severity::kWarning).Help("nothing calls this function, so the graph still runs; remove it");
    }
  }
}

void AttrsFitTheirOps(const Program& program, Reporter& out) {
  ReportFaultyAttrs(program, out);
  ReportLateTypes(program, out);
  if (RefusesUnknownAttrs(TargetOps(program.model()))) ReportRefusedAttrs(program, out);
}

void AttrsAreDeclared(const Program& program, Reporter& out) {
  if (RefusesUnknownAttrs(TargetOps(program.model()))) return;
  const Tally<UndeclaredAttr> undeclared = UndeclaredAttrsOf(program);
  for (const auto& [key, attr, count] : undeclared.groups()) {
    Finding& finding = ReportUndeclaredAttr(attr, count, "it is ignored", out);
    if (LaterReleaseTaking(*attr.node, attr.entry->key(), attr.entry->value()) != nullptr) {
      if (MatchesWildcards(kAttrsThatChangeResults, attr.entry->key())) continue;
      finding.AtMost(Severity::kNote).Help("nothing needs to change: the results are the same without it");
    } else if (IsAheadOfKnownReleases(program)) {
      finding.AtMost(Severity::kNote)
          .Help("a newer release than modellint knows wrote the model, and may have the attr");
    }
  }
}

constexpr Rule kOpAttrRules[] = {
    {
        .id = "op/bad-attr",
        .summary = "An attr is missing, or has a value that the op does not take.",
        .details = "An attr without a default is missing; a value is of another kind than the op declares; a type "
                   "is undefined, a reference or newer than the target; a value is not among the allowed ones; or a "
                   "number or the length of a list is below the minimum. TensorFlow refuses the node, and a few "
                   "such values crash a session. Up to release 2.4 it also refuses an attr that the op does not "
                   "declare.",
        .help = "give the attr a value that the op takes",
        .check = Each<AttrsFitTheirOps>,
    },
    {
        .id = "op/input-count",
        .summary = "A node has more or fewer inputs than its op takes.",
        .details = "The number of data inputs differs from what the op's arguments come to, given attrs such as `N` "
                   "and `Tin`. TensorFlow refuses the node.",
        .help = "connect one tensor to each input, and keep attrs such as `N` in step with the list",
        .check = Each<InputCountFitsOp>,
    },
    {
        .id = "op/unknown-attr",
        .severity = Severity::kWarning,
        .summary = "A node has an attr that its op does not declare.",
        .details = "After release 2.4, TensorFlow ignores such an attr, so a misspelt `transpose_a` silently takes "
                   "its default. An attr that only a later release has is a note, unless results depend on it. "
                   "Attrs that start with `_` are free, and so is one that has the default of the release that "
                   "declares it.",
        .help = "correct the name, or remove the attr",
        .check = Each<AttrsAreDeclared>,
    },
};

}  // namespace

RuleTable OpAttrRules() { return kOpAttrRules; }

}  // namespace modellint
