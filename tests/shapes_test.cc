// Each shape pattern on a small graph, and inference through calls.
#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "base/text.h"
#include "formats/tensorflow/graph/op_registry.h"
#include "formats/tensorflow/shapes/inference.h"
#include "formats/tensorflow/shapes/op_table.h"
#include "tests/support/sandbox.h"

namespace modellint {
namespace {

// "[2,?]", or "*" for an unknown rank.
tensorflow::TensorShapeProto ShapeProtoOf(std::string_view text) {
  tensorflow::TensorShapeProto shape;
  shape.set_unknown_rank(text == "*");
  if (text.size() <= 2) return shape;
  for (const std::string_view size : Split(text.substr(1, text.size() - 2), ',')) {
    shape.add_dim()->set_size(ParseNumber<int64_t>(size).value_or(-1));
  }
  return shape;
}

tensorflow::AttrValue& AddAttrTo(tensorflow::NodeDef& node, std::string_view name) {
  auto& entry = *node.add_attr();
  entry.set_key(std::string(name));
  return *entry.mutable_value();
}

// Builds a graph from steps such as `Shape [2,3]; Fill . []`. After the op come its operands and attrs: `[2,?]` and `*`
// are placeholders, `@[2]` is a variable's handle, `7`, `(1,2)` and `((1,2),(3,4))` are constants, `.` is the step
// before, and `name=value` is an attr. Every type that may be is int32.
class StepGraph {
 public:
  explicit StepGraph(std::string_view steps) {
    graph_.mutable_versions()->set_producer(OpRegistry::Newest().graph_version());
    for (const std::string_view step : Split(steps, ';')) AddStep(Split(Trim(step), ' '));
  }

  const tensorflow::GraphDef& def() const { return graph_; }
  const std::string& last() const { return last_; }

 private:
  tensorflow::NodeDef& AddNode(std::string_view op) {
    tensorflow::NodeDef& node = *graph_.add_node();
    node.set_name(fmt::format("n{}", graph_.node_size()));
    node.set_op(std::string(op));
    for (const auto& attr : OpRegistry::Newest().Find(op)->attr()) {
      if (attr.type() == "type") AddAttrTo(node, attr.name()).set_type(tensorflow::DT_INT32);
    }
    return node;
  }

  std::string AddConstant(std::string_view text) {
    tensorflow::NodeDef& node = AddNode("Const");
    tensorflow::TensorProto& tensor = *AddAttrTo(node, "value").mutable_tensor();
    tensor.set_dtype(tensorflow::DT_INT32);
    std::string numbers(text);
    const auto rows = static_cast<int>(std::erase(numbers, '(')) - 1;
    std::erase(numbers, ')');
    for (const std::string_view number : Split(numbers, ',')) {
      if (!number.empty()) tensor.add_int_val(ParseNumber<int>(number).value_or(0));
    }
    if (rows > 0) tensor.mutable_tensor_shape()->add_dim()->set_size(rows);
    if (rows >= 0) tensor.mutable_tensor_shape()->add_dim()->set_size(tensor.int_val_size() / (rows > 0 ? rows : 1));
    return node.name();
  }

  std::string AddOperand(std::string_view text) {
    if (text == ".") return last_;
    if (text.find_first_of("@[*") != 0) return AddConstant(text);
    const bool is_handle = text.front() == '@';
    tensorflow::NodeDef& node = AddNode(is_handle ? "VarHandleOp" : "Placeholder");
    *AddAttrTo(node, "shape").mutable_shape() = ShapeProtoOf(text.substr(is_handle ? 1 : 0));
    return node.name();
  }

  static void SetAttr(tensorflow::NodeDef& node, std::string_view name, std::string_view text) {
    const std::string& type = FindAttrDef(*OpRegistry::Newest().Find(node.op()), name)->type();
    tensorflow::AttrValue& value = AddAttrTo(node, name);
    if (type == "int") value.set_i(ParseNumber<int64_t>(text).value_or(0));
    if (type == "bool") value.set_b(text == "true");
    if (type == "string") value.set_s(std::string(text));
    if (type == "shape") *value.mutable_shape() = ShapeProtoOf(text);
    if (type == "type") value.set_type(TypeNamed(text).value_or(tensorflow::DT_INVALID));
    if (type == "list(shape)") *value.mutable_list()->add_shape() = ShapeProtoOf(text);
    if (type.starts_with("list")) value.mutable_list();
    for (const std::string_view item : Split(text, ',')) {
      if (type == "list(int)") value.mutable_list()->add_i(ParseNumber<int64_t>(item).value_or(0));
      if (type == "list(type)" && !item.empty()) value.mutable_list()->add_type(tensorflow::DT_INT32);
    }
  }

  void AddStep(const std::vector<std::string_view>& words) {
    tensorflow::NodeDef& node = AddNode(words.front());
    for (size_t i = 1; i < words.size(); ++i) {
      if (const size_t equals = words[i].find('='); equals != std::string_view::npos) {
        SetAttr(node, words[i].substr(0, equals), words[i].substr(equals + 1));
      } else {
        node.add_input(AddOperand(words[i]));
      }
    }
    last_ = node.name();
  }

  tensorflow::GraphDef graph_;
  std::string last_;
};

std::unique_ptr<Model> LoadGraphIn(const Sandbox& sandbox, const tensorflow::GraphDef& graph) {
  EXPECT_TRUE(sandbox.Write("graph.pb", graph.SerializeAsString()));
  return Model::Load({.path = sandbox.PathOf("graph.pb"), .file = sandbox.PathOf("graph.pb")});
}

// The message of the first conflict, or else the shapes of the node's outputs.
std::string InferredText(const Model& model, const std::string& node, std::span<const FedShape> feeds = {}) {
  const Program& program = Program::AllIn(model).front();
  std::vector<Source> outputs = {program.top().Resolve("^" + node)};
  for (int64_t port = 0; port < outputs.front().node->output_ports().size(); ++port) {
    outputs.push_back(program.top().Resolve(fmt::format("{}:{}", node, port)));
  }
  const FedInference inference = InferWithFeeds(program, feeds, outputs);
  if (!inference.conflicts.empty()) return inference.conflicts.front().fault.message;
  std::string text;
  for (size_t i = 1; i < outputs.size(); ++i) text += inference.outputs[i].ToString();
  std::erase(text, ' ');
  return text;
}

struct PatternCase {
  std::string_view steps;
  std::string_view expected;  // The last step's shapes, or a part of the conflict's message after `!`.
};

constexpr PatternCase kPatternCases[] = {
    // Formulas.
    {"Relu [2,?]", "[2,?]"},
    {"Relu *", "[...]"},
    {"AddN [2,?] [?,3] * N=3", "[2,3]"},
    {"AddN [2] [3] N=2", "!input 1 must have shape [2], but has shape [3]"},
    {"Softmax []", "!must have rank 1 or more"},
    {"MatrixDeterminant [5,?,3]", "[5]"},
    {"MatrixInverse [5,2,3]", "!must have shape [5, 2, 2]"},
    {"ResizeBilinear [1,8,8,3] (4,5)", "[1,4,5,3]"},
    {"ReadVariableOp @[2,3]", "[2,3]"},
    {"ResourceApplyGradientDescent @[2] [] [3]", "!input 'delta' must have shape [2]"},
    {"UniformCandidateSampler [7,2] num_true=2 num_sampled=5", "[5][7,2][5]"},
    {"MatchingFiles [1,1]", "!a scalar or a vector"},
    {"Multinomial [2,9] 4", "[2,4]"},
    // Element-wise ops, reductions and products.
    {"RFFT [2,9] (8)", "[2,5]"},
    {"Mul [2,1,?] [4,3]", "[2,4,3]"},
    {"Mul [?,1] [1,?]", "[?,?]"},
    {"Mul [2,3] [4]", "!do not broadcast"},
    {"Equal [2] [3] incompatible_shape_error=false", "[...]"},
    {"FloorDiv [2] 0", "!by zero"},
    {"Select [2] [?,3] [2,?]", "[2,3]"},
    {"Select [3] [2,3] [2,3]", "!are 3 and 2"},
    {"SelectV2 [3] [2,1] []", "[2,3]"},
    {"Sum [2,3,4] (0,-1)", "[3]"},
    {"Mean [2,3] 1 keep_dims=true", "[2,1]"},
    {"Max [2,3] [1] keep_dims=true", "[?,?]"},
    {"Sum [2,3] 2", "!no axis 2"},
    {"ArgMax [2,3,4] -2", "[2,4]"},
    {"Cumsum [2] 1", "!no axis 1"},
    {"TopKV2 [2,9] 3", "[2,3][2,3]"},
    {"TopKV2 [2,2] 3", "!k is 3"},
    {"UnsortedSegmentSum [5,3] [5] 2", "[2,3]"},
    {"Range 1 8 3", "[3]"},
    {"Range (1) 8 3", "[...]"},
    {"Range (1,2) 8 3", "!must have rank 0"},
    {"Range 8 1 1", "!do not lead"},
    {"MatMul [3,?] [5,3] transpose_a=true transpose_b=true", "[?,5]"},
    {"MatMul [2,3] [4,5]", "!are 3 and 4"},
    {"BatchMatMulV2 [7,1,2,3] [5,3,4]", "[7,5,2,4]"},
    {"BatchMatMul [1,2,3] [5,3,4]", "!batch dimensions"},
    {"Einsum [7,2,3] [3,4] N=2 equation=...ab,bc->...ca", "[7,4,2]"},
    {"Einsum [2,3] [4] N=2 equation=ab,b->a", "!label 'b'"},
    // Layout.
    {"EnsureShape [2,?] shape=[?,3]", "[2,3]"},
    {"PlaceholderWithDefault [2] shape=[?]", "[?]"},
    {"Reshape [2,6] (-1,4)", "[3,4]"},
    {"Reshape [0,6] (-1,4)", "[0,4]"},
    {"Reshape [2,6] (5,-1)", "!12 elements cannot be arranged as [5, ?]"},
    {"Reshape * (-1,-1)", "!more than one size open"},
    {"ExpandDims [2,3] -1", "[2,3,1]"},
    {"Squeeze [1,2,1]", "[2]"},
    {"Squeeze [1,?]", "[...]"},
    {"Squeeze [1,2] squeeze_dims=-1", "!has size 2"},
    {"Transpose [2,3,4] (2,0,1)", "[4,2,3]"},
    {"Transpose [2,3] (1,1)", "!twice"},
    {"Pack [2,?] [?,3] N=2 axis=-1", "[2,3,2]"},
    {"Unpack [3,2] num=2 axis=1", "[3][3]"},
    {"Unpack [3] num=2", "!are 3 and 2"},
    {"ConcatV2 [2,3] [?,4] -1 N=2", "[2,7]"},
    {"Concat 0 [2,3] [2,4] N=2", "!are 3 and 4"},
    {"Split 1 [2,6] num_split=2", "[2,3][2,3]"},
    {"Split 0 [5] num_split=2", "!equal parts"},
    {"SplitV [7] (2,-1) 0 num_split=2", "[2][5]"},
    {"SplitV [7] (2,3) 0 num_split=2", "!does not split"},
    {"Tile [2,?] (3,2)", "[6,?]"},
    {"Pad [2,3] ((1,0),(2,2))", "[3,7]"},
    {"BroadcastTo [3] (2,4)", "!does not broadcast"},
    {"ReverseV2 [3] (1)", "!no axis 1"},
    {"OneHot [2,3] 5 [] [] axis=1", "[2,5,3]"},
    {"Bitcast [3] type=uint8", "[3,4]"},
    {"BroadcastArgs [2] [3]", "[3]"},
    {"ReverseSequence [2,5] [3] seq_dim=1", "!are 2 and 3"},
    {"Reshape [?,3] (2,4)", "!a multiple of 3"},
    {"Where [2,3,4]", "[?,3]"},
    // Indexing.
    {"Slice [5,6] (1,2) (2,-1)", "[2,4]"},
    {"Slice [5] (4) (2)", "!leaves the input"},
    {"StridedSlice [9,5] (1,0) (8,0) (3,-1) begin_mask=2 end_mask=2", "[3,5]"},
    {"StridedSlice [2,3,4] (0,0,-1) (0,0,0) (1,1,1) new_axis_mask=1 ellipsis_mask=2 shrink_axis_mask=4", "[1,2,3]"},
    {"StridedSlice [3] (2) (1) (1)", "[0]"},
    {"StridedSlice [3] (3) (4) (1) shrink_axis_mask=1", "!index 3 is outside"},
    {"GatherV2 [2,9,4] [2,5] 1 batch_dims=1", "[2,5,4]"},
    {"ResourceGather @[9,4] [2,5]", "[2,5,4]"},
    {"Gather [3] (3)", "!index 3 is outside"},
    {"GatherNd [4,5,6] [7,2]", "[7,6]"},
    {"ScatterNd [7,1] [7,4] (9,5)", "!are [7, 5] and [7, 4]"},
    {"ScatterAdd [9,4] [2] [2,4]", "[9,4]"},
    {"DynamicStitch (0,3) (1) [2,5] [1,5] N=2", "[4,5]"},
    {"DynamicPartition [5,3] [5] num_partitions=2", "[?,3][?,3]"},
    {"TensorScatterAdd [9,4] [7,1] [7,4]", "[9,4]"},
    {"RaggedTensorToSparse [3] [5,2] RAGGED_RANK=1", "[10,3][10][3]"},
    {"SparseTensorDenseMatMul [?,2] [?] (4,3) [3,6]", "[4,6]"},
    // Neural networks.
    {"Conv2D [?,9,9,6] [3,3,3,8] strides=1,2,2,1 padding=SAME", "[?,5,5,8]"},
    {"Conv2D [1,3,9,9] [3,3,3,8] strides=1,1,1,1 dilations=1,1,2,1 padding=VALID data_format=NCHW", "[1,8,5,7]"},
    {"Conv2D [1,4,4,1] [3,3,1,1] strides=1,1,1,1 padding=EXPLICIT explicit_paddings=0,0,1,2,0,0,0,0", "[1,5,2,1]"},
    {"Conv2D [1,4,4,4] [3,3,3,1] strides=1,1,1,1 padding=SAME", "!4 channels"},
    {"Conv2D * * strides=1,0,1,1 padding=SAME", "!must be positive"},
    {"DepthwiseConv2dNative [1,4,4,3] [2,2,3,2] strides=1,1,1,1 padding=VALID", "[1,3,3,6]"},
    {"Conv2DBackpropInput (1,8,8,3) [3,3,3,2] [1,4,4,2] strides=1,2,2,1 padding=SAME", "[1,8,8,3]"},
    {"Conv2DBackpropFilter [1,8,8,3] (3,3,3,2) [1,8,8,2] strides=1,1,1,1 padding=VALID", "!are [1, 6, 6, 2] and"},
    {"MaxPool [1,7,7,3] ksize=1,2,2,1 strides=1,2,2,1 padding=VALID", "[1,3,3,3]"},
    {"AvgPool [1,2,2,3] ksize=1,4,4,1 strides=1,1,1,1 padding=VALID", "!does not fit"},
    {"AvgPool [1,2,2,3] ksize=1,1,1,1 strides=1,1,1,0 padding=SAME", "[1,2,2,3]"},
    {"BiasAdd [2,?,5,5] [3] data_format=NCHW", "[2,3,5,5]"},
    {"BiasAddGrad [2,3]", "[3]"},
    {"FusedBatchNorm [1,4,4,?] [3] [3] [0] [0]", "[1,4,4,3][3][3][...][...]"},
    {"FusedBatchNormV3 [1,4,4,3] [3] [3] [2] [3] is_training=false", "!input 'mean' is for 2 channels"},
    {"FusedBatchNormGrad [1,4,4,3] [1,4,4,3] [3] [3] [3]", "[1,4,4,3][3][3][0][0]"},
    {"SoftmaxCrossEntropyWithLogits [2,5] [1,5]", "[2][2,5]"},
    {"SpaceToDepth [1,4,6,3] block_size=2", "[1,2,3,12]"},
    {"DepthToSpace [1,4,6,6] block_size=2", "!no multiple of 4"},
    {"SpaceToBatchND [1,5,3] (2) ((0,1))", "[2,3,3]"},
    {"BatchToSpaceND [2,3,3] (2) ((0,1))", "[1,5,3]"},
    {"DecodePng [] channels=3", "[?,?,3]"},
    // State and input.
    {"Variable shape=[]", "[...]"},
    {"Assign [2] [3] validate_shape=false", "[3]"},
    {"Assign [2] [3]", "!are [2] and [3]"},
    {"ReadVariableOp @[2] dtype=float32", "!expects values of type float32, but input 'resource' holds int32"},
    {"HashTableV2; LookupTableFindV2 . [4,2] []", "[4,2]"},
    {"HashTableV2; LookupTableFindV2 . [4] [] Tin=string", "!expects keys of type string"},
    {"TensorListReserve (-1,3) 5; TensorListStack . (2,-1) num_elements=5", "[5,2,3]"},
    {"TensorListFromTensor [5,3] (3); TensorListGetItem . 0 -1", "[3]"},
    {"EmptyTensorList (3) -1; TensorListPushBack . [4]", "!are [3] and [4]"},
    {"EmptyTensorList (3) -1; TensorListPopBack . -1", "[][3]"},
    {"TensorArrayV3 4 element_shape=[3]; TensorArrayGatherV3 . [2] []", "[2,3]"},
    {"TensorArrayV3 4 element_shape=[?]; TensorArrayReadV3 . 0 []", "[...]"},
    {"TensorArrayV3 4 element_shape=[3]; TensorArrayGradV3 . []; TensorArrayWriteV3 . 0 [4] []", "!are [3] and [4]"},
    {"TensorArrayV3 4 element_shape=[3]; TensorArrayScatterV3 . [2] [2,4] []", "!are [3] and [4]"},
    {"IteratorGetNext [] output_types=int32 output_shapes=[?,3]", "[?,3]"},
    {"Switch [2] []", "[2][2]"},
    {"Switch [2] []; Mul . [3]", "[...]"},
    {"Merge [2,3] [2,4] N=2", "[2,?][]"},
    {"Enter [2] is_constant=false", "[...]"},
    {"StringJoin [] [3] N=2", "[3]"},
    {"SaveV2 [] [2] [2] [5] dtypes=int32", "!are 2 and 1"},
    {"ParseExampleV2 [7] [0] [1] [1] [0] [3] Tdense=int32 dense_shapes=[3] num_sparse=1 sparse_types=int32 "
     "ragged_value_types= ragged_split_types=",
     "[?,2][?][2][7,3]"},
    // Folded values.
    {"Shape [?,3]; Fill . []", "[?,3]"},
    {"Shape [?,3,4]; StridedSlice . (1) (2) (1) shrink_axis_mask=1; Pack -1 . N=2; Reshape [6,2] .", "[4,3]"},
    {"Shape [?,3,4]; Slice . (1) (-1); Prod . 0; Cast .; Sub . 2; Range 0 . 1", "[10]"},
    {"Shape [5,3]; GatherV2 . (1) 0; ConcatV2 . [1] 0 N=2; Fill . []", "[3,?]"},
    {"Rank [?,?]; Neg .; FloorMod . 5; ExpandDims . 0; Fill . []", "[3]"},
    {"Size [2,3]; Mul . 1073741824; Pack . N=1; Fill . []", "[?]"},
};

TEST(ShapeInference, PatternsGiveShapesOrConflicts) {
  const Sandbox sandbox;
  for (const PatternCase& test : kPatternCases) {
    const StepGraph graph(test.steps);
    const std::string inferred = InferredText(*LoadGraphIn(sandbox, graph.def()), graph.last());
    if (test.expected.starts_with('!')) {
      EXPECT_TRUE(Contains(inferred, test.expected.substr(1))) << test.steps << "\n" << inferred;
    } else {
      EXPECT_EQ(inferred, test.expected) << test.steps;
    }
  }
}

TEST(ShapeInference, EachRowNamesRegisteredOpsOnce) {
  std::set<std::string_view> seen;
  for (const std::string_view op : shapes::OpsWithShapes()) {
    EXPECT_NE(FirstReleaseWith(op), nullptr) << op;
    EXPECT_TRUE(seen.insert(op).second) << op;
  }
  EXPECT_FALSE(seen.empty());
}

TEST(ShapeInference, AFeedReplacesAShapeAndCutsOffWhatIsBehindIt) {
  const Sandbox sandbox;
  const StepGraph graph("Mul [2] [3]; MatMul . [4,5]");
  const auto model = LoadGraphIn(sandbox, graph.def());
  const Node* fed = Program::AllIn(*model).front().top().Find("n1");
  EXPECT_EQ(InferredText(*model, graph.last(), std::vector<FedShape>{{fed, 0, Shape({7, 4})}}), "[7,5]");
  EXPECT_TRUE(Contains(InferredText(*model, graph.last(), std::vector<FedShape>{{fed, 0, Shape({7, 3})}}), "3 and 4"));
}

// Function `fN` passes its argument through `calls` calls of `fN+1`; the last applies `op` to two copies of it.
tensorflow::GraphDef CallChain(int depth, int calls, std::string_view op) {
  tensorflow::GraphDef graph = StepGraph("Relu [1]").def();
  graph.mutable_node(0)->set_op("f0");
  for (int level = 0; level <= depth; ++level) {
    tensorflow::FunctionDef& function = *graph.mutable_library()->add_function();
    tensorflow::OpDef& signature = *function.mutable_signature();
    signature.set_name(fmt::format("f{}", level));
    signature.add_input_arg()->set_name("x");
    signature.mutable_input_arg(0)->set_type(tensorflow::DT_INT32);
    signature.add_output_arg()->set_name("z");
    signature.mutable_output_arg(0)->set_type(tensorflow::DT_INT32);
    std::string value = "x";
    for (int call = 0; call < (level < depth ? calls : 1); ++call) {
      tensorflow::NodeDef& node = *function.add_node_def();
      node.set_name(fmt::format("c{}", call));
      node.set_op(level < depth ? fmt::format("f{}", level + 1) : std::string(op));
      node.add_input(value);
      value = node.name() + ":z:0";
    }
    if (level == depth) {
      function.mutable_node_def(0)->add_input("x");
      AddAttrTo(*function.mutable_node_def(0), "T").set_type(tensorflow::DT_INT32);
    }
    function.add_ret()->set_key("z");
    function.mutable_ret(0)->set_value(value);
  }
  return graph;
}

TEST(ShapeInference, FollowsADeepChainOfCalls) {
  const Sandbox sandbox;
  EXPECT_EQ(InferredText(*LoadGraphIn(sandbox, CallChain(20000, 1, "AddV2")), "n1"), "[1]");
}

TEST(ShapeInference, InfersAFunctionOnceForEqualArguments) {
  const Sandbox sandbox;
  EXPECT_EQ(InferredText(*LoadGraphIn(sandbox, CallChain(60, 2, "AddV2")), "n1"), "[1]");
}

TEST(ShapeInference, GivesUpOnExponentiallyManyDifferentCalls) {
  // Doubling a constant would soon overflow, so the innermost function adds the quotient of its argument by itself.
  tensorflow::GraphDef graph = CallChain(60, 2, "FloorDiv");
  tensorflow::FunctionDef& innermost = *graph.mutable_library()->mutable_function(60);
  tensorflow::NodeDef& sum = *innermost.add_node_def() = innermost.node_def(0);
  sum.set_name("sum");
  sum.set_op("AddV2");
  sum.set_input(1, "c0:z:0");
  innermost.mutable_ret(0)->set_value("sum:z:0");
  *graph.mutable_node(1) = StepGraph("Relu 1").def().node(1);
  const Sandbox sandbox;
  EXPECT_EQ(InferredText(*LoadGraphIn(sandbox, graph), "n1"), "[...]");
}

TEST(ShapeInference, ARecursiveCallIsUnknown) {
  const Sandbox sandbox;
  tensorflow::GraphDef graph = CallChain(2, 1, "AddV2");
  graph.mutable_library()->mutable_function(1)->mutable_node_def(0)->set_op("f0");
  EXPECT_EQ(InferredText(*LoadGraphIn(sandbox, graph), "n1"), "[...]");
}

}  // namespace
}  // namespace modellint
