#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "base/cycles.h"
#include "engine/rule.h"
#include "formats/tensorflow/graph/call_graph.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/program.h"
#include "model/protobuf/map_entries.h"
#include "rules/common/graph_wording.h"
#include "rules/common/shared_causes.h"

namespace modellint {
namespace {

// TensorFlow inlines every other call before it runs anything, and so never ends on a cycle of them.
bool IsNeverInlined(const Call& call) {
  const auto* noinline = Lookup(call.callee->function()->attr(), "_noinline");
  return IsPartitionedCall(call.node->op()) && noinline != nullptr && noinline->b();
}

std::vector<std::vector<size_t>> CallCycles(const Program& program, bool inlined_only) {
  const CallGraph& calls = CallGraph::Of(program);
  Digraph digraph;
  for (const Graph& graph : program.graphs()) {
    digraph.AddVertex();
    for (const Call* call : calls.CallsFrom(graph)) {
      if (!inlined_only || !IsNeverInlined(*call)) digraph.AddEdge(call->callee->index());
    }
  }
  return FindCycles(digraph);
}

Finding& ReportCallCycle(const Program& program, const std::vector<size_t>& cycle, Reporter& out) {
  const Graph& first = program.graphs()[cycle.front()];
  const auto calls = CallGraph::Of(program).CallsFrom(first);
  const Call& call =
      **std::ranges::find(calls, cycle[1 % cycle.size()], [](const Call* c) { return c->callee->index(); });
  if (cycle.size() == 1) {
    return out.Add(call.place(), first.name(), "{} calls itself in node '{}'", first.Describe(), call.node->name());
  }
  std::vector<std::string_view> names;
  names.reserve(cycle.size());
  for (const size_t index : cycle) names.push_back(program.graphs()[index].name());
  return out.Add(call.place(), first.name(), "{} calls itself: {}", first.Describe(), CycleText(names));
}

void FunctionsDoNotRecurse(const Program& program, Reporter& out) {
  const auto cycles = CallCycles(program, /*inlined_only=*/false);
  if (cycles.empty()) return;
  std::vector<bool> reported(program.graphs().size());
  for (const auto& cycle : program.is_object_based() ? cycles : CallCycles(program, /*inlined_only=*/true)) {
    ReportCallCycle(program, cycle, out);
    for (const size_t index : cycle) reported[index] = true;
  }
  for (const auto& cycle : cycles) {
    if (std::ranges::any_of(cycle, [&](size_t index) { return reported[index]; })) continue;
    ReportCallCycle(program, cycle, out)
        .AtMost(Severity::kWarning)
        .Help("this runs only because of `_noinline`, and cannot be part of an object-based SavedModel; use a loop");
  }
}

void FunctionsAreUsed(const Program& program, Reporter& out) {
  // The object-based saver leaves unused functions itself, and a broken call explains why its callee looks unused.
  if (program.is_bare() || program.model().HasBrokenParts()) return;
  if (program.meta_graph() != nullptr && program.meta_graph()->has_object_graph_def()) return;
  const CallGraph& calls = CallGraph::Of(program);
  for (const Graph& graph : program.graphs()) {
    // What only an unused function calls goes away with it.
    if (calls.IsUsed(graph) || !calls.CallsTo(graph).empty()) continue;
    // To differentiate a loop or branch, TensorFlow makes a copy of its function and leaves the first behind.
    if (program.FindFunction(fmt::format("{}_rewritten", graph.name())) != nullptr) continue;
    out.Add(At(*graph.function()).Field("signature").Field("name"), graph.name(), "nothing calls {}", graph.Describe())
        .Because(CauseIn(program.model(), {.before = "nothing calls ", .things = "functions"}));
  }
}

constexpr Rule kFunctionUseRules[] = {
    {
        .id = "function/recursion",
        .summary = "A function calls itself, directly or through others.",
        .details = "`tf.saved_model.load` refuses the model. Other loaders inline without end and use up all memory, "
                   "even if the call is in a branch that is never taken. Outside object-based SavedModels, a cycle "
                   "that passes a `PartitionedCall` of a function marked `_noinline` does run, and is only a warning.",
        .help = "rewrite the recursion with tf.while_loop",
        .check = Each<FunctionsDoNotRecurse>,
    },
    {
        .id = "function/unused",
        .severity = Severity::kNote,
        .summary = "Nothing calls a function of the library.",
        .details = "No top-level node leads to it, and it is no gradient, no half of a forward and backward pair and "
                   "no other implementation of a function in use. TensorFlow ignores it. Functions that only an "
                   "unused one calls are not listed, and neither are those of object-based SavedModels.",
        .help = "remove it from the library to make the file smaller",
        .check = Each<FunctionsAreUsed>,
    },
};

}  // namespace

RuleTable FunctionUseRules() { return kFunctionUseRules; }

}  // namespace modellint
