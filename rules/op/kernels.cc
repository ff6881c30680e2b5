#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "base/pattern.h"
#include "base/text.h"
#include "base/wildcard.h"
#include "engine/rule.h"
#include "formats/tensorflow/graph/attr_check.h"
#include "formats/tensorflow/graph/attr_place.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/graph/op_registry.h"
#include "formats/tensorflow/graph/other_runtimes.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/releases.h"
#include "formats/tensorflow/graph/signatures.h"
#include "formats/tensorflow/kernels/match.h"
#include "formats/tensorflow/kernels/placement.h"
#include "formats/tensorflow/kernels/registry.h"
#include "rules/common/graph_wording.h"
#include "rules/common/python_ops.h"
#include "rules/common/shared_causes.h"

namespace modellint {
namespace {

constexpr std::string_view kOpsRewrittenBeforePlacement = "AccumulateNV2";
// Those whose kernels come with a build option or with another runtime.
constexpr std::string_view kOpsOfSomeBuilds =
    "SparseMatrix* Quantized* Requantiz*PerChannel DTensor* Relayout* CopyToMesh*";
// Their plain CPU kernels are found, and then refuse channels-first data.
constexpr std::string_view kChannelsLastOps =
    "AvgPool AvgPool3D MaxPool MaxPoolV2 MaxPool3D Conv2D Conv3D DepthwiseConv2dNative Conv2DBackpropInput "
    "Conv3DBackpropInputV2";

bool MustRunOnCpu(const Program& program) {
  const Model& model = program.model();
  if (model.options().has_accelerator || model.options().runtime == TargetRuntime::kOpenCv) return false;
  const tensorflow::MetaGraphDef* meta_graph = program.meta_graph();
  if (meta_graph != nullptr && (HasTag(*meta_graph, "gpu") || HasTag(*meta_graph, "tpu"))) return false;
  return !program.is_bare();
}

// The releases with known kernels on each side of the target. `other` is null if the target's own are known, or if no
// later ones are.
struct KernelWitnesses {
  const KernelRegistry* nearest = nullptr;
  const KernelRegistry* other = nullptr;
};

KernelWitnesses WitnessesFor(const OpRegistry& target) {
  const auto all = KernelRegistry::All();
  const auto version_of = [](const KernelRegistry& known) { return known.ops().graph_version(); };
  const auto later = std::ranges::lower_bound(all, target.graph_version(), {}, version_of);
  if (later == all.end()) return {&all.back()};
  if (later == all.begin() || &later->ops() == &target) return {&*later};
  const KernelRegistry& earlier = *(later - 1);
  const bool is_earlier_nearer =
      target.graph_version() - version_of(earlier) < version_of(*later) - target.graph_version();
  return is_earlier_nearer ? KernelWitnesses{&earlier, &*later} : KernelWitnesses{&*later, &earlier};
}

// A release says nothing about kernels for an op, or a type, that it does not take at all.
bool TakesNode(const KernelRegistry& release, const Node& node) {
  if (!release.Knows(node.op())) return false;
  return std::ranges::all_of(release.ops().Find(node.op())->attr(), [&](const tensorflow::OpDef::AttrDef& def) {
    const tensorflow::AttrValue* value = node.Attr(def.name());
    return value == nullptr || (CheckAttr(def, *value).ok() && TypeLackedBy(release.ops(), *value) == nullptr);
  });
}

bool HasKernelIn(const KernelRegistry& release, const Node& node) {
  return HasKernelFor(node, release.KernelsOf(node.op()));
}

// The nodes that lack a kernel for one reason.
struct KernelGap {
  const Node* node;
  const KernelRegistry* release;
  KernelMismatch mismatch;
};

class KernelGaps {
 public:
  KernelGaps(const Program& program, KernelWitnesses witnesses) : program_(program), witnesses_(witnesses) {}

  // The nodes share their op and types.
  void Judge(const NodeSurvey::Nodes& nodes) {
    const OpKernels& op = KernelsOfOp(*nodes.front());
    if (op.release == nullptr) return;
    if (op.constrain_only_types && HasKernelFor(*nodes.front(), op.kernels)) return;
    for (const Node* node : nodes) {
      if (HasKernelFor(*node, op.kernels) || program_.model().IsBroken(node->def())) continue;
      if (!Placement::Of(program_).IsPlaced(*node) || !TakesNode(*op.release, *node)) continue;
      KernelMismatch mismatch = MismatchOf(*node, op.kernels);
      const std::string key = fmt::format("{} {}", node->op(), mismatch.given);
      found_.Add(key, {node, op.release, std::move(mismatch)});
    }
  }

  const Tally<KernelGap>& found() const { return found_; }

 private:
  struct OpKernels {
    const KernelRegistry* release = nullptr;  // Null if the op is not judged.
    std::vector<Kernel> kernels;
    bool constrain_only_types = false;
  };

  const OpKernels& KernelsOfOp(const Node& node) {
    const auto [entry, is_new] = ops_.try_emplace(node.op_def());
    OpKernels& op = entry->second;
    if (!is_new || node.op() == kOpsRewrittenBeforePlacement) return op;
    for (const KernelRegistry* release : {witnesses_.nearest, witnesses_.other}) {
      if (release == nullptr) continue;
      op.kernels = release->KernelsOf(node.op());
      if (op.kernels.empty() && !release->Knows(node.op())) continue;
      op.release = release;
      op.constrain_only_types = ConstrainOnlyTypes(*node.op_def(), op.kernels);
      break;
    }
    return op;
  }

  const Program& program_;
  KernelWitnesses witnesses_;
  std::unordered_map<const tensorflow::OpDef*, OpKernels> ops_;
  Tally<KernelGap> found_;
};

// Builds with oneDNN add bfloat16 kernels for the ops that they replace.
bool SomeBuildMayHaveKernel(const Node& node) {
  const OpRegistry& ops = OpRegistry::Newest();
  return MatchesWildcards(kOpsOfSomeBuilds, node.op()) ||
         (node.TypeAttr("T") == tensorflow::DT_BFLOAT16 &&
          (ops.Has("_Mkl" + node.op()) || ops.Has("_MklNative" + node.op())));
}

// Why the target may have the kernel after all; empty if there is no such reason.
std::string DoubtAbout(const KernelGap& gap, KernelWitnesses witnesses) {
  const Node& node = *gap.node;
  const Program& program = node.graph().program();
  const OpRegistry& target = TargetOps(program.model());
  if (SomeBuildMayHaveKernel(node)) return "some builds may have one";
  if (witnesses.other != nullptr && HasKernelIn(*witnesses.other, node)) {
    return fmt::format("{} has one, so {} may", witnesses.other->ops().release(), target.release());
  }
  const int known = gap.release->ops().graph_version();
  const bool may_be_later = known < target.graph_version() || IsAheadOfKnownReleases(program);
  if (witnesses.other == nullptr && may_be_later && program.producer() > known) {
    return "a later release wrote the model, and may have one";
  }
  return "";
}

// The kernel came at some time between the two witnesses. If a release of that time wrote the model, and the target is
// no older, nothing speaks against it.
bool WriterLikelyHadKernel(const KernelGap& gap, KernelWitnesses witnesses) {
  const Program& program = gap.node->graph().program();
  return witnesses.other != nullptr && gap.release->ops().graph_version() < program.producer() &&
         program.producer() <= TargetOps(program.model()).graph_version() && HasKernelIn(*witnesses.other, *gap.node);
}

std::string KernelAdvice(const KernelGap& gap) {
  const KernelRegistry* earlier = nullptr;
  for (const KernelRegistry& release : KernelRegistry::All()) {
    if (!HasKernelIn(release, *gap.node)) continue;
    if (&release > gap.release) return fmt::format("run it in TensorFlow {}, which has one", release.ops().release());
    earlier = &release;
  }
  if (earlier != nullptr) {
    return fmt::format("replace the op, or run it in TensorFlow {}, which still has one", earlier->ops().release());
  }
  if (gap.mismatch.attr == "data_format") return "export the model with channels last (NHWC)";
  if (!gap.mismatch.attr.empty()) return "cast the inputs, or export the model with a value that has a kernel";
  return "replace the op";
}

void ReportKernelGap(const KernelGap& gap, size_t count, KernelWitnesses witnesses, Reporter& out) {
  constexpr size_t kShownChoices = 12;
  const Node& node = *gap.node;
  const Model& model = node.graph().program().model();
  const KernelMismatch& mismatch = gap.mismatch;
  std::string lack = fmt::format("for which TensorFlow {} has no CPU kernel", gap.release->ops().release());
  if (&gap.release->ops() != &TargetOps(model)) {
    lack += fmt::format(" (it stands in for {}, whose kernels are not known)", TargetOps(model).release());
  }
  std::string message = fmt::format("{}{} uses op '{}'{}{}, {}", node.Describe(), AndMore(count), node.op(),
                                    mismatch.given.empty() ? "" : " with ", mismatch.given, lack);
  if (!mismatch.attr.empty()) {
    message += fmt::format("; its kernels take {} as {}", QuotedList(mismatch.choices, kShownChoices), mismatch.attr);
  }
  const std::string doubt = DoubtAbout(gap, witnesses);
  Finding& finding = out.Add(mismatch.attr.empty() ? node.place().Field("op") : AttrValuePlace(node, mismatch.attr),
                             node.op(), "{}{}{}", message, doubt.empty() ? "" : "; ", doubt);
  finding.Help("{}; if a GPU runs the model, list it under `target.devices`", KernelAdvice(gap));
  if (!doubt.empty()) {
    finding.AtMost(Severity::kWarning);
    return;
  }
  finding.Because(
      CauseIn(model, {.before = "the model uses ", .things = "ops", .after = " " + lack, .least = kManyFaults}));
}

void ReportChannelsFirst(const NodeSurvey::Nodes& nodes, Reporter& out) {
  const Program& program = nodes.front()->graph().program();
  NodeSurvey::Nodes refused;
  for (const Node* node : nodes) {
    const std::string_view format = node->StringAttr("data_format").value_or("");
    if ((format == "NCHW" || format == "NCDHW") && !program.model().IsBroken(node->def()) &&
        Placement::Of(program).IsNeeded(*node)) {
      refused.push_back(node);
    }
  }
  if (refused.empty()) return;
  const Node& node = *refused.front();
  const std::string_view format = node.StringAttr("data_format").value_or("");
  constexpr std::string_view kProblem = "which the plain CPU kernel refuses; only a GPU or oneDNN can run it";
  out.Add(AttrValuePlace(node, "data_format"), node.op(), "{}{} uses op '{}' with channels first ({}), {}",
          node.Describe(), AndMore(refused.size()), node.op(), format, kProblem)
      .AtMost(Severity::kWarning)
      .Help("export the model with channels last ({}); if a GPU runs it, list that under `target.devices`",
            format == "NCHW" ? "NHWC" : "NDHWC")
      .Because(CauseIn(
          program.model(),
          {.before = "the model uses ", .things = "ops", .after = fmt::format(" with channels first, {}", kProblem)}));
}

bool IsLeftToServingRule(const Node& node, const Reporter& out) {
  return MatchesWildcards("CudnnRNN* NcclAllReduce NcclBroadcast NcclReduce", node.op()) &&
         out.IsOn("serving/gpu-only-op") && IsLoadedByServer(node);
}

// The user vouches for extra ops, and TensorFlow.js has kernels of its own.
bool IsLeftToOtherKernels(const Node& node) {
  const Model& model = node.graph().program().model();
  return MatchesAny(model.options().extra_ops, node.op()) || IsTensorFlowJsGraph(model);
}

void NodesHaveKernels(const Program& program, Reporter& out) {
  if (!MustRunOnCpu(program)) return;
  const NodeSurvey& survey = NodeSurvey::Of(program);
  const KernelWitnesses witnesses = WitnessesFor(TargetOps(program.model()));
  KernelGaps gaps(program, witnesses);
  for (const NodeSurvey::Nodes& nodes : survey.by_types()) gaps.Judge(nodes);
  for (const auto& [key, gap, count] : gaps.found().groups()) {
    if (IsLeftToOtherKernels(*gap.node) || WriterLikelyHadKernel(gap, witnesses)) continue;
    if (!IsLeftToServingRule(*gap.node, out)) ReportKernelGap(gap, count, witnesses, out);
  }
  for (const NodeSurvey::Nodes& nodes : survey.by_op()) {
    const Node& node = *nodes.front();
    if (node.op_def() != nullptr && MatchesWildcards(kChannelsLastOps, node.op()) && !IsLeftToOtherKernels(node)) {
      ReportChannelsFirst(nodes, out);
    }
  }
}

constexpr Rule kOpKernelRules[] = {
    {
        .id = "op/no-kernel",
        .summary = "The CPU has no kernel for a node.",
        .details = "The op takes the node's types and attrs, but the target release has no CPU kernel for them. At the "
                   "top level any such node stops a session, even if nothing fetches it. In a function it fails each "
                   "request that leads there, also in a branch that is not taken; functions that nothing served calls, "
                   "and those that XLA compiles, are free. It is a warning where builds differ: channels-first "
                   "convolution and pooling run only with oneDNN. It is silent if `target.devices` has `GPU` or `TPU`, "
                   "and in a graph with the tag `gpu` or `tpu`.",
        .help = "use a type or an op that has a CPU kernel; if a GPU runs the model, list it under `target.devices`",
        .check = Each<NodesHaveKernels>,
    },
};

}  // namespace

RuleTable OpKernelRules() { return kOpKernelRules; }

}  // namespace modellint
