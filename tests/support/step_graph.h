// Small graphs for the tests of shape inference.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/tensorflow/shapes/inference.h"
#include "model/model.h"
#include "proto/graph.pb.h"
#include "tests/support/sandbox.h"

namespace modellint {

// Builds a graph from steps such as `Shape [2,3]; Fill . []`. After the op come its operands and attrs: `[2,?]` and `*`
// are placeholders, `@[2]` is a variable's handle, `7`, `(1,2)` and `((1,2),(3,4))` are constants, `'a_b'` is a vector
// of the one string "a b", `.` is the step before, and `name=value` is an attr. Every type that may be is int32.
class StepGraph {
 public:
  explicit StepGraph(std::string_view steps);

  const tensorflow::GraphDef& def() const { return graph_; }
  // The name and the op of the last step's node.
  const std::string& last() const { return last_; }
  const std::string& last_op() const { return last_op_; }

 private:
  tensorflow::NodeDef& AddNode(std::string_view op);
  std::string AddOperand(std::string_view text);
  void AddStep(const std::vector<std::string_view>& words);

  tensorflow::GraphDef graph_;
  std::string last_;
  std::string last_op_;
};

tensorflow::AttrValue& AddAttrTo(tensorflow::NodeDef& node, std::string_view name);

std::unique_ptr<Model> LoadGraphIn(const Sandbox& sandbox, const tensorflow::GraphDef& graph);

// The message of the first conflict, or else the shapes of the node's outputs.
std::string InferredText(const Model& model, const std::string& node, std::span<const FedShape> feeds = {});

}  // namespace modellint
