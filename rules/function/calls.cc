#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "base/pattern.h"
#include "base/text.h"
#include "base/wildcard.h"
#include "engine/rule.h"
#include "formats/tensorflow/graph/attr_check.h"
#include "formats/tensorflow/graph/call_graph.h"
#include "formats/tensorflow/graph/edge_types.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/graph/op_registry.h"
#include "formats/tensorflow/graph/ports.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/releases.h"
#include "model/dtype.h"
#include "rules/common/graph_wording.h"
#include "rules/common/shared_causes.h"

namespace modellint {
namespace {

void CheckPlaceholdersOf(const Node& node, Reporter& out) {
  const Graph& graph = node.graph();
  if (graph.is_function() ? graph.program().model().IsBroken(*graph.function()) : graph.program().is_bare()) return;
  for (const auto& entry : node.def().attr()) {
    ForEachNestedValue(entry.value(), [&](const tensorflow::AttrValue& value) {
      if (value.value_case() != tensorflow::AttrValue::kPlaceholder) return;
      if (graph.is_function() && FindAttrDef(graph.function()->signature(), value.placeholder()) != nullptr) return;
      out.Add(node.place().Key("attr", entry.key()), node.QualifiedName(),
              "attr '{}' of {} is the placeholder '{}', {}", entry.key(), node.Describe(), value.placeholder(),
              graph.is_function() ? "which the function does not declare" : "but only a function can bind one");
    });
  }
}

void CheckUnsetAttrsOf(const Node& node, Reporter& out) {
  const Program& program = node.graph().program();
  if (!node.graph().is_function() || !CallGraph::Of(program).IsLive(node.graph())) return;
  if (IsAheadOfKnownReleases(program)) return;
  for (const auto& entry : node.def().attr()) {
    if (entry.value().value_case() != tensorflow::AttrValue::VALUE_NOT_SET) continue;
    const auto* declared = node.op_def() != nullptr ? FindAttrDef(*node.op_def(), entry.key()) : nullptr;
    if (declared != nullptr && !CheckAttr(*declared, entry.value()).ok()) continue;  // op/bad-attr says more.
    out.Add(node.place().Key("attr", entry.key()), node.QualifiedName(),
            "attr '{}' of {} has no value at all, so the function cannot be called", entry.key(), node.Describe())
        .Help("remove the attr, or give it a value; an empty list is `list {{}}`");
  }
}

void CheckBindingsOf(const Call& call, Reporter& out) {
  std::vector<std::string_view> unbound;
  for (const auto& attr : call.callee->function()->signature().attr()) {
    const auto* given =
        call.value != nullptr ? Lookup(call.value->attr(), attr.name()) : Lookup(call.node->def().attr(), attr.name());
    if (given == nullptr && !attr.has_default_value()) unbound.emplace_back(attr.name());
  }
  if (unbound.empty()) return;
  out.Add(call.place(), call.node->QualifiedName(), "{} calls {} without a value for its attr {}",
          call.node->Describe(), call.callee->Describe(), QuotedList(unbound))
      .Because(CauseIn(call.node->graph().program().model(),
                       {.things = "nodes",
                        .after = fmt::format(" call {} without a value for its attr {}", call.callee->Describe(),
                                             QuotedList(unbound))}));
}

void FunctionAttrsAreBound(const Program& program, Reporter& out) {
  for (const Node* node : NodeSurvey::Of(program).with_placeholders()) {
    CheckPlaceholdersOf(*node, out);
    CheckUnsetAttrsOf(*node, out);
  }
  for (const Call& call : CallGraph::Of(program).calls()) {
    if (call.callee == nullptr || IsInternalAttr(call.attr)) continue;
    if (!program.model().IsBroken(*call.callee->function())) CheckBindingsOf(call, out);
  }
}

// Some other ops take an empty name for "none".
void CheckCalleesAreNamed(const Node& node, Reporter& out) {
  if (!node.op().ends_with("PartitionedCall") &&
      !MatchesWildcards("If StatelessIf Case StatelessCase While StatelessWhile", node.op()) &&
      !Contains(node.op(), "Dataset")) {
    return;
  }
  for (const auto& entry : node.def().attr()) {
    if (!MatchesWildcards("f then_branch else_branch branches body cond predicate", entry.key())) continue;
    bool is_unnamed = false;
    ForEachFunctionIn(entry.value(), [&](const auto& function) { is_unnamed = is_unnamed || function.name().empty(); });
    if (!is_unnamed || node.op_def() == nullptr || node.callee() != nullptr) continue;
    out.Add(node.place().Key("attr", entry.key()), node.QualifiedName(), "attr '{}' of {} names no function",
            entry.key(), node.Describe());
  }
}

void CalledFunctionsExist(const Program& program, Reporter& out) {
  for (const Node* node : NodeSurvey::Of(program).callers()) CheckCalleesAreNamed(*node, out);
  if (program.is_bare()) return;
  const Model& model = program.model();
  const bool has_library = program.graphs().size() > 1;
  Tally<const Call*> undefined;
  for (const Call& call : CallGraph::Of(program).calls()) {
    if (call.callee != nullptr || IsInternalAttr(call.attr)) continue;
    if (TargetOps(model).Find(call.name()) != nullptr || MatchesAny(model.options().extra_ops, call.name())) continue;
    undefined.Add(has_library ? call.name() : "", &call);
  }
  // The one function that is missing is the one that has lost its name.
  if (undefined.groups().size() == 1 && program.FindFunction("") != nullptr) return;
  for (const auto& [key, call, count] : undefined.groups()) {
    out.Add(call->place(), call->name(), "attr '{}' of {}{} names function '{}', {}{}", call->attr,
            call->node->Describe(), AndMore(count, "use"), call->name(),
            has_library ? "which is not in the library" : "but the graph has no functions",
            SuggestFunction(out, program, call->name()))
        .Because(CauseIn(model, {.before = "nodes name ",
                                 .things = "functions",
                                 .after = " that are not in the library",
                                 .least = kManyFaults}));
  }
}

std::optional<std::string> DirectCallProblem(const Node& node) {
  const std::optional<int64_t> given = DataInputCount(node);
  if (!given || !node.input_ports().known()) return std::nullopt;
  if (*given != node.input_ports().size()) {
    return fmt::format("passes {} to function '{}', which takes {}", Counted(*given, "input"), node.op(),
                       node.input_ports().size());
  }
  const std::optional<EdgeMismatch> mismatch = FirstEdgeMismatch(node);
  if (!mismatch) return std::nullopt;
  const Node* producer = node.inputs()[mismatch->input].node;
  if (producer != nullptr && producer->callee() == nullptr && HasDoubtfulOutputs(*producer)) return std::nullopt;
  return fmt::format("passes {} as input '{}' of function '{}', which takes {}", TypeName(mismatch->given),
                     node.input_ports().ArgAt(mismatch->port)->name(), node.op(), TypeName(mismatch->wanted));
}

// One side of a call through an attr: the types that the node declares, and the callee's arguments.
class CallSide {
 public:
  CallSide(const Call& call, const ArgDefs& args) : call_(call) {
    AttrEntries attrs;
    for (const auto& given : call.value->attr()) {
      auto& entry = *attrs.Add();
      entry.set_key(given.key());
      *entry.mutable_value() = given.value();
    }
    known_ = ExpandArgs(call.callee->function()->signature(), args, attrs, runs_);
  }

  Ports callee() const { return known_ ? Ports(runs_) : Ports(); }

  struct Words {
    std::string_view node_verb;
    std::string_view noun;
    std::string_view callee_verb;
  };

  // `declared` has `skipped` ports before those of the callee.
  std::optional<std::string> Compare(const Ports& declared, int64_t skipped, const Words& words) const {
    const Ports actual = callee();
    if (!declared.known() || !actual.known()) return std::nullopt;
    if (declared.size() - skipped != actual.size()) {
      return fmt::format("{} {}, but {} {} {}", words.node_verb, Counted(declared.size() - skipped, words.noun),
                         DescribeCallee(), words.callee_verb, actual.size());
    }
    for (int64_t i = 0; i < actual.size(); ++i) {
      const DataType stated = BaseType(declared.TypeAt(skipped + i));
      const DataType found = BaseType(actual.TypeAt(i));
      if (stated == found || !IsDefinedType(stated) || !IsDefinedType(found)) continue;
      return fmt::format("{} {} as {} {}, but {} {} {} as '{}'", words.node_verb, TypeName(stated), words.noun, i,
                         DescribeCallee(), words.callee_verb, TypeName(found), actual.ArgAt(i)->name());
    }
    return std::nullopt;
  }

 private:
  std::string DescribeCallee() const {
    const std::string_view role = call_.attr == "f" ? "function" : call_.attr == "branches" ? "branch" : call_.attr;
    return fmt::format("its {} '{}'", role, call_.name());
  }

  const Call& call_;
  std::vector<PortRun> runs_;
  bool known_ = false;
};

std::optional<std::string> IndirectCallProblem(const Call& call, int64_t first_argument) {
  const Node& node = *call.node;
  const tensorflow::OpDef& signature = call.callee->function()->signature();
  const CallSide inputs(call, signature.input_arg());
  if (auto problem = inputs.Compare(node.input_ports(), first_argument, {"passes", "input", "takes"})) return problem;
  const CallSide outputs(call, signature.output_arg());
  if (call.attr != "cond") return outputs.Compare(node.output_ports(), 0, {"expects", "output", "returns"});
  if (!outputs.callee().known() || outputs.callee().size() == 1) return std::nullopt;
  return fmt::format("needs one value from its cond '{}', which returns {}", call.name(), outputs.callee().size());
}

void CallsMatchCallees(const Program& program, Reporter& out) {
  const Model& model = program.model();
  const Node* reported = nullptr;
  for (const Call& call : CallGraph::Of(program).calls()) {
    const std::optional<int64_t> first_argument = call.FirstArgumentInput();
    if (call.callee == nullptr || !first_argument || call.node == reported) continue;
    if (model.IsBroken(*call.callee->function()) || model.IsBroken(call.node->def())) continue;
    const auto problem =
        call.value == nullptr ? DirectCallProblem(*call.node) : IndirectCallProblem(call, *first_argument);
    if (!problem) continue;
    reported = call.node;
    out.Add(call.place(), call.node->QualifiedName(), "{} {}", call.node->Describe(), *problem)
        .Because(CauseIn(model, {.before = "each of ", .things = "nodes", .after = " " + *problem}));
  }
}

constexpr Rule kFunctionCallRules[] = {
    {
        .id = "function/unbound-attr",
        .summary = "An attr of a function gets no value.",
        .details = "A `placeholder` value names no attr of the enclosing function or stands outside any function, or "
                   "a call gives no value for an attr that has no default. TensorFlow refuses the graph. It also "
                   "cannot call a function in which a node has an attr with no value at all.",
        .help = "declare the attr in the function's signature, and give it a value in every call",
        .check = Each<FunctionAttrsAreBound>,
    },
    {
        .id = "function/undefined",
        .summary = "A node names a function that is not in the library.",
        .details = "A `func` value is neither a library function nor an op, or is empty where the op needs one. "
                   "TensorFlow imports such a graph and fails when the node runs, even if the function is a branch "
                   "that is never taken; `tf.saved_model.load` refuses the model and blames a cycle. A function or "
                   "library in a file of its own is not checked.",
        .help = "copy the function library along with the nodes when you edit or extract a graph",
        .check = Each<CalledFunctionsExist>,
    },
    {
        .id = "function/call-mismatch",
        .summary = "A call and its function differ in the number or types of inputs or outputs.",
        .details = "Covers direct calls, `PartitionedCall`, every branch of `If` and `Case`, and the body and "
                   "condition of `While`, with their stateful and stateless forms. Most mismatches fail only when the "
                   "call runs, and a surplus output of a branch or loop body is silently dropped.",
        .help = "make the call's types agree with the function's signature, or export the model again",
        .check = Each<CallsMatchCallees>,
    },
};

}  // namespace

RuleTable FunctionCallRules() { return kFunctionCallRules; }

}  // namespace modellint
