#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "base/nearest.h"
#include "base/pattern.h"
#include "engine/rule.h"
#include "formats/tensorflow/graph/call_graph.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/graph/op_registry.h"
#include "formats/tensorflow/graph/other_runtimes.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/releases.h"
#include "rules/common/graph_wording.h"
#include "rules/common/shared_causes.h"

namespace modellint {
namespace {

bool IsUnknownOp(const Node& node) {
  return node.op_def() == nullptr && node.callee() == nullptr &&
         (node.op().empty() || !MatchesAny(node.graph().program().model().options().extra_ops, node.op()));
}

std::string UsersOfOp(const NodeSurvey::Nodes& nodes) {
  return fmt::format("{}{} uses op '{}'", nodes.front()->Describe(), AndMore(nodes.size()), nodes.front()->op());
}

Finding& ReportOpOfOtherRelease(const NodeSurvey::Nodes& nodes, const OpRegistry& first, Reporter& out) {
  const Node& node = *nodes.front();
  const Model& model = node.graph().program().model();
  const bool is_later = first.graph_version() > TargetOps(model).graph_version();
  const OpRegistry* nearest = &first;
  for (const OpRegistry& release : OpRegistry::All()) {
    if (release.graph_version() < TargetOps(model).graph_version() && release.Find(node.op()) != nullptr)
      nearest = &release;
  }
  return out
      .Add(node.place().Field("op"), node.op(), "{}, which {} lacks; it is {} in {}", UsersOfOp(nodes),
           TargetName(model), is_later ? "first" : "last", nearest->release())
      .Help("load the model in TensorFlow {}{}, or export it with {}", nearest->release(), is_later ? " or later" : "",
            TargetOps(model).release())
      .Because(CauseIn(model, {.before = "the model uses ",
                               .things = "ops",
                               .after = fmt::format(" that {} lacks; they are {} in {}", TargetName(model),
                                                    is_later ? "first" : "last", nearest->release())}));
}

Finding& ReportOpOfNoRelease(const NodeSurvey::Nodes& nodes, Reporter& out) {
  const Node& node = *nodes.front();
  const Program& program = node.graph().program();
  std::string suggestion = SuggestFunction(out, program, node.op());
  if (suggestion.empty()) suggestion = out.Suggest(node.op(), TargetOps(program.model()).Names());
  if (!IsAheadOfKnownReleases(program)) {
    return out
        .Add(node.place().Field("op"), node.op(), "{}, which is neither an op of {} nor a function of the model{}",
             UsersOfOp(nodes), TargetName(program.model()), suggestion)
        .Because(CauseIn(program.model(), {.before = "the model uses ",
                                           .things = "ops",
                                           .after = fmt::format(" that are neither ops of {} nor its own functions",
                                                                TargetName(program.model())),
                                           .least = kManyFaults}));
  }
  return out
      .Add(node.place().Field("op"), node.op(),
           "{}, which {} lacks; the model was written by a newer release than modellint knows (graph version {}), "
           "which may have it",
           UsersOfOp(nodes), TargetName(program.model()), program.producer())
      .AtMost(Severity::kWarning)
      .Help("update modellint, or name the release that must load the model with --tensorflow");
}

// Outside an object-based model, TensorFlow looks inside a function only to run it.
bool AreAllInUnusedFunctions(const Program& program, const NodeSurvey::Nodes& nodes) {
  if (program.is_bare() || program.is_object_based()) return false;
  const CallGraph& calls = CallGraph::Of(program);
  return std::ranges::none_of(nodes, [&](const Node* node) { return calls.IsUsed(node->graph()); });
}

// In a function or library on its own, a name that is like no op may be a function defined elsewhere.
bool MayCallOutsideFile(const Node& node, const Reporter& out) {
  const Program& program = node.graph().program();
  return program.is_bare() && out.Suggest(node.op(), TargetOps(program.model()).Names()).empty();
}

void OpsAreRegistered(const Program& program, Reporter& out) {
  if (IsOpenCvGraph(program.model())) return;
  for (const NodeSurvey::Nodes& nodes : NodeSurvey::Of(program).by_op()) {
    const Node& node = *nodes.front();
    if (!IsUnknownOp(node) || !AddonWith(node.op(), program.model()).empty()) continue;
    if (node.op().empty()) {
      out.Add(node.place(), node.QualifiedName(), "{}{} has no op", node.Describe(), AndMore(nodes.size()))
          .Help("set the node's `op`");
      continue;
    }
    const OpRegistry* first = FirstReleaseWith(node.op());
    if (first == nullptr && MayCallOutsideFile(node, out)) continue;
    Finding& finding = first != nullptr ? ReportOpOfOtherRelease(nodes, *first, out) : ReportOpOfNoRelease(nodes, out);
    if (AreAllInUnusedFunctions(program, nodes)) {
      finding.AtMost(Severity::kWarning).Help("nothing calls this function, so the graph still runs; remove it");
    }
  }
}

void OpsNeedNoAddon(const Program& program, Reporter& out) {
  for (const NodeSurvey::Nodes& nodes : NodeSurvey::Of(program).by_op()) {
    const Node& node = *nodes.front();
    if (!IsUnknownOp(node) || AddonWith(node.op(), program.model()).empty()) continue;
    out.Add(node.place().Field("op"), node.op(), "{}, which needs {}", UsersOfOp(nodes),
            AddonWith(node.op(), program.model()))
        .Because(
            CauseIn(program.model(), {.before = "the model uses ",
                                      .things = "ops",
                                      .after = fmt::format(" that need {}", AddonWith(node.op(), program.model()))}));
  }
}

void OpsAreNotRetired(const Program& program, Reporter& out) {
  for (const NodeSurvey::Nodes& nodes : NodeSurvey::Of(program).by_op()) {
    const Node& node = *nodes.front();
    if (node.op_def() == nullptr || !node.op_def()->has_deprecation()) continue;
    const tensorflow::OpDeprecation& deprecation = node.op_def()->deprecation();
    if (program.producer() < deprecation.version()) continue;
    Finding& finding = out.Add(node.place().Field("op"), node.op(),
                               "{}, which was retired at graph version {}; this graph has version {}", UsersOfOp(nodes),
                               deprecation.version(), program.producer());
    const std::string successor = node.op() + "V2";
    if (const auto* newer = TargetOps(program.model()).Find(successor); newer != nullptr && !newer->has_deprecation()) {
      finding.Help("use op '{}' instead", successor);
    }
  }
}

constexpr Rule kOpRegistryRules[] = {
    {
        .id = "op/unregistered",
        .summary = "A node uses an op that the target release does not have.",
        .details = "The op is not in the registry of the target release, and is no function of the model, no known "
                   "add-on op and no match of `target.extra-ops`. TensorFlow refuses the model. The message names the "
                   "first release that has the op, if any does. It is only a warning in a function that nothing calls "
                   "(outside object-based SavedModels), and, unless a target is set, in a model from a release newer "
                   "than any that modellint knows.",
        .help = "if the runtime loads a library with this op, list it under `target.extra-ops`",
        .check = Each<OpsAreRegistered>,
    },
    {
        .id = "op/needs-addon",
        .severity = Severity::kWarning,
        .summary = "A node uses an op of an add-on package.",
        .details = "The op belongs to tensorflow-text, tensorflow-decision-forests, tensorflow-addons, tensorflow-io, "
                   "tensorflow-recommenders-addons, ScaNN, Horovod or TensorRT, or, for a target of TensorFlow 1, to "
                   "`tf.contrib`. Plain TensorFlow refuses the model "
                   "until that package is loaded.",
        .help = "load the package wherever the model runs, and list its ops under `target.extra-ops`",
        .check = Each<OpsNeedNoAddon>,
    },
    {
        .id = "op/deprecated",
        .summary = "A node uses an op that was retired before the graph was written.",
        .details = "The op is marked as retired at some graph version, and the graph's `producer` is that version or "
                   "later. TensorFlow refuses the graph. The same op still runs in an older graph.",
        .help = "replace the op; if an old graph was copied into a new one, keep its `versions`",
        .check = Each<OpsAreNotRetired>,
    },
};

}  // namespace

RuleTable OpRegistryRules() { return kOpRegistryRules; }

}  // namespace modellint
