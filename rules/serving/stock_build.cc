#include <algorithm>
#include <iterator>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "base/pattern.h"
#include "base/wildcard.h"
#include "engine/rule.h"
#include "formats/server/near_model.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/releases.h"
#include "formats/tensorflow/served/origins.h"
#include "formats/tensorflow/served/served_nodes.h"
#include "rules/common/graph_wording.h"
#include "rules/common/python_ops.h"
#include "rules/common/shared_causes.h"

namespace modellint {
namespace {

// The registered ops that libtensorflow_cc lacks. All but the first are there for TensorFlow's own tests.
constexpr std::string_view kOpsOfPythonPackage =
    "AudioMicrofrontend A B Attr* Binary ComplexStruct ConstructionFails CopyOp DefaultAttrs DevicePlacementOp "
    "DtypeWithDefaultOp FiveFloatOutputs FloatInput FloatOutput* Foo1 Foo2 Foo3 FuncAttr FuncListAttr GetDeadline "
    "GraphDefVersion InPolymorphicTwice Int64Output IntAttr IntInput* IntOutput* IsResourceHandleRefCounting "
    "IsTensorFloat32Enabled KernelLabel* ListInput ListOutput MakeWeakResourceHandle MixedStruct NIn* NPolymorphic* "
    "Namespace>TestStringOutput None Old OpWith*DefaultAttr OutT* Polymorphic* RefIn* RefOut* "
    "RequiresOlderGraphVersion ReservedAttr ReservedInput ResourceCreateOp ResourceInitializedOp ResourceUsingOp "
    "Restrict Simple SimpleStruct SleepIdentityOp SleepOp StringListAttr StubResourceHandleOp TestAttr "
    "TestStringOutput TwoFloat* TwoInt* TwoRefsIn TypeList* Unary";

bool IsAddonOpOfServer(const Model& model, std::string_view op) {
  constexpr int kGraphVersionOf211 = 1286;
  return AddonWith(op) == "tensorflow-text" ||
         (TargetOps(model).graph_version() >= kGraphVersionOf211 &&
          MatchesWildcards("SimpleMLLoadModelFromPath SimpleMLLoadModelFromPathWithHandle SimpleMLCreateModelResource "
                           "SimpleMLInferenceOp SimpleMLInferenceOpWithHandle SimpleMLInferenceLeafIndexOpWithHandle",
                           op));
}

// Empty if the server has the op, or if nothing that we know does.
std::string_view SourceOutsideServer(const Node& node) {
  const Model& model = node.graph().program().model();
  if (MatchesAny(model.options().extra_ops, node.op())) return {};
  // The server's image for GPUs has TensorRT.
  if (node.op() == "TRTEngineOp" && model.options().has_accelerator) return {};
  if (node.op_def() != nullptr)
    return MatchesWildcards(kOpsOfPythonPackage, node.op()) ? "TensorFlow's Python package" : "";
  return IsAddonOpOfServer(model, node.op()) ? "" : AddonWith(node.op());
}

void ServerLinksOps(const Program& program, Reporter& out) {
  for (const NodeSurvey::Nodes& nodes : NodeSurvey::Of(program).by_op()) {
    const std::string_view source = SourceOutsideServer(*nodes.front());
    if (source.empty()) continue;
    const auto loaded = std::ranges::find_if(nodes, [](const Node* node) { return IsLoadedByServer(*node); });
    const Node& node = loaded != nodes.end() ? **loaded : *nodes.front();
    const std::string lack = fmt::format("{}, and the stock server is built without it", source);
    out.Add(node.place().Field("op"), node.op(), "{}{} uses op '{}', which needs {}", node.Describe(),
            AndMore(nodes.size()), node.op(), lack)
        .AtMost(loaded != nodes.end() ? Severity::kError : Severity::kWarning)
        .Because(
            CauseIn(program.model(), {.before = "the model uses ", .things = "ops", .after = " that need " + lack}));
  }
}

bool MustBeCompiled(const Node& call) {
  constexpr std::string_view kAttr = "_XlaMustCompile";
  if (const auto* own = Lookup(call.def().attr(), kAttr)) return own->b();
  const Graph* function = CalledFunction(call);
  const auto* inherited = function != nullptr ? Lookup(function->function()->attr(), kAttr) : nullptr;
  return inherited != nullptr && inherited->b();
}

void SignaturesNeedNoXla(const Program& program, Reporter& out) {
  if (!IsForServing(program)) return;
  const NodeSurvey& survey = NodeSurvey::Of(program);
  NodeSurvey::Nodes nodes;
  std::ranges::copy_if(survey.callers(), std::back_inserter(nodes),
                       [](const Node* call) { return MustBeCompiled(*call); });
  std::ranges::copy(survey.WithOp([](std::string_view op) { return op.starts_with("Xla"); }),
                    std::back_inserter(nodes));
  Tally<const Node*> by_signature;
  for (const Node* node : nodes) {
    if (const Signature* signature = ServedNodes::Of(program).SignatureOf(*node))
      by_signature.Add(signature->name, node);
  }
  if (by_signature.groups().empty() || CommandTurnsOnXla(program.model())) return;
  for (const auto& group : by_signature.groups()) {
    const Node& node = *group.first;
    const Graph* function = CalledFunction(node);
    const std::string what = function != nullptr ? function->Describe() + ", which was saved with jit_compile=True"
                                                 : fmt::format("op '{}' in {}", node.op(), node.Describe());
    out.Add(node.place(), group.key,
            "signature '{}' runs {}; the server has XLA off by default, and fails each request", group.key, what);
  }
}

constexpr Rule kServingBuildRules[] = {
    {
        .id = "serving/unlinked-op",
        .summary = "A model has an op that the stock server is built without.",
        .details = "Of the add-on packages, TensorFlow Serving links tensorflow-text and, from 2.11, the six inference "
                   "ops of tensorflow-decision-forests. It lacks the others, and the ops that only TensorFlow's Python "
                   "package registers, such as `AudioMicrofrontend`. The load or the request fails. It is a warning "
                   "where the server would not load the node. The `serving` preset puts this rule in the place of "
                   "`op/needs-addon`, whose waivers and baseline records apply to it.",
        .help = "export without the op; if your server is built with it, list it under `target.extra-ops`",
        .check = Each<ServerLinksOps>,
        .on_by_default = false,
        .takes_over = "op/needs-addon",
    },
    {
        .id = "serving/xla",
        .severity = Severity::kWarning,
        .summary = "A signature needs XLA, which the server turns off.",
        .details = "A signature calls a function with `_XlaMustCompile`, or runs an `Xla*` op, as every model exported "
                   "from JAX does. Unless it gets `--xla_cpu_compilation_enabled` or `--xla_gpu_compilation_enabled`, "
                   "the server loads the model and fails each request. The rule is silent if a checked script near the "
                   "model gives one of those flags.",
        .help = "export with jit_compile=False; or start the server with --xla_cpu_compilation_enabled=true",
        .check = Each<SignaturesNeedNoXla>,
        .on_by_default = false,
    },
};

}  // namespace

RuleTable ServingBuildRules() { return kServingBuildRules; }

}  // namespace modellint
