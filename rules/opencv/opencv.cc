#include <algorithm>
#include <string>
#include <string_view>

#include "base/path.h"
#include "base/wildcard.h"
#include "engine/rule.h"
#include "formats/tensorflow/file_head.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/releases.h"
#include "formats/tensorflow/model_kind.h"
#include "rules/common/graph_wording.h"

namespace modellint {
namespace {

// The ops that OpenCV 4.13 makes a layer of, or drops.
constexpr std::string_view kOpenCvLayers =
    "Abs Acos Acosh Add AddN AddV2 ArgMax ArgMin Asin Asinh Atan Atanh AvgPool AvgPool3D BatchMatMul BiasAdd BlockLSTM "
    "Ceil ClipByValue Concat ConcatV2 Const Conv2D Conv2DBackpropInput Conv3D Cos Cosh CropAndResize DepthToSpace "
    "DepthwiseConv2dNative Dequantize Einsum Elu Erf Exp ExpandDims Floor FusedBatchNorm FusedBatchNormV3 "
    "FusedResizeAndPadConv2D Gather Identity LRN LeakyRelu Log MatMul Max MaxPool MaxPool3D MaxPoolGrad Mean Merge "
    "MirrorPad Mul NoOp Pack Pad Placeholder PlaceholderWithDefault RealDiv Reciprocal Relu Relu6 Requantize Reshape "
    "ResizeBilinear ResizeNearestNeighbor Round Selu Sigmoid Sign Sin Sinh Slice Softmax Softplus Softsign "
    "SpaceToBatchND SpaceToDepth Split Sqrt Square Squeeze StridedSlice Sub Sum Switch Tan Tanh Tile TopK Transpose";

// Those that it takes only as a part of a pattern, such as a batch norm that is spelt out.
constexpr std::string_view kOpenCvFusedOps =
    "BatchToSpaceND Cast GreaterEqual Maximum Minimum Neg Prod RandomUniform Rsqrt Shape";

bool TargetsOpenCv(const Model& model) { return model.options().runtime == TargetRuntime::kOpenCv; }

bool IsVariableOp(std::string_view op) { return MatchesWildcards("Variable VariableV2 VarHandleOp", op); }

// With a text graph, OpenCV takes only the weights from the frozen one.
bool HasTextGraphBeside(const Model& model) {
  const std::string folder = FolderOf(model.path());
  return std::ranges::any_of(model.tree().EntriesOf(folder), [&](const FolderEntry& entry) {
    if (entry.type != EntryType::kFile || ExtensionOf(entry.name) != ".pbtxt") return false;
    const Result<FileHead> head = FileHead::Of(model.tree(), JoinPath(folder, entry.name));
    return head && head->ShowsGraph();
  });
}

// Whether OpenCV would make layers of this graph's nodes.
bool IsImportedByOpenCv(const Program& program) {
  const Model& model = program.model();
  if (!TargetsOpenCv(model) || model.As<tensorflow::GraphDef>() == nullptr) return false;
  return model.document()->text() || !HasTextGraphBeside(model);
}

NodeSurvey::Nodes VariablesForOpenCv(const Program& program) {
  NodeSurvey::Nodes variables = NodeSurvey::Of(program).WithOp(IsVariableOp);
  std::erase_if(variables, [&](const Node* node) { return &node->graph() != &program.top(); });
  return variables;
}

void ModelIsFrozenGraph(const Model& model, Reporter& out) {
  if (!TargetsOpenCv(model) || model.document() == nullptr) return;
  if (model.kind() == ModelKind::kSavedModel) {
    out.Add(InFile(model.source().file), "SavedModel",
            "this is a SavedModel, which OpenCV fails to parse; it reads only frozen graphs");
    return;
  }
  for (const Program& program : Program::AllIn(model)) {
    // A text graph with variables is what training leaves beside its checkpoints.
    if (model.document()->text() || !IsImportedByOpenCv(program)) continue;
    const NodeSurvey::Nodes variables = VariablesForOpenCv(program);
    if (variables.empty()) continue;
    out.Add(variables.front()->place().Field("op"), "variables",
            "the graph is not frozen: {}{} is a variable, and OpenCV reads only constants",
            variables.front()->Describe(), AndMore(variables.size()));
  }
}

void OpenCvHasLayers(const Program& program, Reporter& out) {
  if (!IsImportedByOpenCv(program) || !VariablesForOpenCv(program).empty()) return;
  const Model& model = program.model();
  Tally<const Node*> ops;
  bool has_switch = false;
  for (const Node& node : program.top().nodes()) {
    has_switch |= node.op() == "Switch";
    ops.Add(node.op(), &node);
  }
  for (const auto& [op, node, count] : ops.groups()) {
    if (MatchesWildcards(kOpenCvLayers, op) || MatchesWildcards(kOpenCvFusedOps, op) ||
        MatchesAny(model.options().extra_ops, op)) {
      continue;
    }
    // A name that TensorFlow lacks may be one of OpenCV's own layers.
    const bool is_call = node->callee() != nullptr || MatchesWildcards("PartitionedCall StatefulPartitionedCall", op);
    if (!is_call && !TargetOps(model).Has(op)) continue;
    Finding& finding = out.Add(node->place().Field("op"), op, "{}{} {} '{}', for which OpenCV has no layer",
                               node->Describe(), AndMore(count), is_call ? "calls a function with" : "uses op", op);
    if (is_call) finding.Help("inline the calls: freeze the function with convert_variables_to_constants_v2");
    if (has_switch) finding.AtMost(Severity::kWarning);
  }
}

constexpr Rule kOpenCvRules[] = {
    {
        .id = "opencv/not-frozen",
        .summary = "OpenCV is to read a model that is no frozen graph.",
        .details =
            "Only with `target.runtime: opencv`. `cv2.dnn.readNetFromTensorflow` fails on a SavedModel, and on a "
            "graph that has variables. Checkpoints and the text graphs of training are not judged.",
        .help = "freeze the model with convert_variables_to_constants_v2, and write its graph with tf.io.write_graph",
        .check = Each<ModelIsFrozenGraph>,
    },
    {
        .id = "opencv/no-layer",
        .summary = "A graph has an op for which OpenCV has no layer.",
        .details = "Only with `target.runtime: opencv`. The ops are those of OpenCV 4.13, and `target.extra-ops` adds "
                   "custom layers. Ops that OpenCV takes within a pattern, such as `Shape` or `Rsqrt`, are not judged, "
                   "nor is a frozen graph with a text graph beside it. In a graph with a `Switch` it is a warning, "
                   "since OpenCV drops the branches for training.",
        .help = "cut the op out of the graph, or register a layer for it and list it under target.extra-ops",
        .check = Each<OpenCvHasLayers>,
    },
};

}  // namespace

RuleTable OpenCvRules() { return kOpenCvRules; }

}  // namespace modellint
