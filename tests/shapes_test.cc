// Shape inference with feeds, and through calls.
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "base/text.h"
#include "formats/tensorflow/shapes/inference.h"
#include "tests/support/sandbox.h"
#include "tests/support/step_graph.h"

namespace modellint {
namespace {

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
