#include "tests/support/step_graph.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "base/disk.h"
#include "base/text.h"
#include "formats/tensorflow/graph/op_registry.h"
#include "formats/tensorflow/tensorflow.h"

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

tensorflow::TensorProto TensorProtoOf(std::string_view text) {
  tensorflow::TensorProto tensor;
  if (text.starts_with('\'')) {
    tensor.set_dtype(tensorflow::DT_STRING);
    tensor.mutable_tensor_shape()->add_dim()->set_size(1);
    tensor.add_string_val(std::string(text.substr(1, text.size() - 2)));
    std::ranges::replace(*tensor.mutable_string_val(0), '_', ' ');
    return tensor;
  }
  tensor.set_dtype(tensorflow::DT_INT32);
  std::string numbers(text);
  const auto rows = static_cast<int>(std::erase(numbers, '(')) - 1;
  std::erase(numbers, ')');
  for (const std::string_view number : Split(numbers, ',')) {
    if (!number.empty()) tensor.add_int_val(ParseNumber<int>(number).value_or(0));
  }
  if (rows > 0) tensor.mutable_tensor_shape()->add_dim()->set_size(rows);
  if (rows >= 0) tensor.mutable_tensor_shape()->add_dim()->set_size(tensor.int_val_size() / (rows > 0 ? rows : 1));
  return tensor;
}

void SetStepAttr(tensorflow::NodeDef& node, std::string_view name, std::string_view text) {
  const std::string& type = FindAttrDef(*OpRegistry::Newest().Find(node.op()), name)->type();
  tensorflow::AttrValue& value = AddAttrTo(node, name);
  if (type == "int") value.set_i(ParseNumber<int64_t>(text).value_or(0));
  if (type == "bool") value.set_b(text == "true");
  if (type == "string") value.set_s(std::string(text));
  if (type == "shape") *value.mutable_shape() = ShapeProtoOf(text);
  if (type == "tensor") *value.mutable_tensor() = TensorProtoOf(text);
  if (type == "type") value.set_type(TypeNamed(text).value_or(tensorflow::DT_INVALID));
  if (type == "list(shape)") *value.mutable_list()->add_shape() = ShapeProtoOf(text);
  if (type.starts_with("list")) value.mutable_list();
  for (const std::string_view item : Split(text, ',')) {
    if (type == "list(int)") value.mutable_list()->add_i(ParseNumber<int64_t>(item).value_or(0));
    if (type == "list(float)") value.mutable_list()->add_f(static_cast<float>(ParseNumber<int>(item).value_or(0)));
    if (type == "list(type)" && !item.empty()) value.mutable_list()->add_type(tensorflow::DT_INT32);
  }
}

}  // namespace

StepGraph::StepGraph(std::string_view steps) {
  graph_.mutable_versions()->set_producer(OpRegistry::Newest().graph_version());
  for (const std::string_view step : Split(steps, ';')) AddStep(Split(Trim(step), ' '));
}

tensorflow::NodeDef& StepGraph::AddNode(std::string_view op) {
  tensorflow::NodeDef& node = *graph_.add_node();
  node.set_name(fmt::format("n{}", graph_.node_size()));
  node.set_op(std::string(op));
  for (const auto& attr : OpRegistry::Newest().Find(op)->attr()) {
    if (attr.type() == "type") AddAttrTo(node, attr.name()).set_type(tensorflow::DT_INT32);
  }
  return node;
}

std::string StepGraph::AddOperand(std::string_view text) {
  if (text == ".") return last_;
  if (text.find_first_of("@[*") != 0) {
    tensorflow::NodeDef& constant = AddNode("Const");
    const tensorflow::TensorProto& tensor = *AddAttrTo(constant, "value").mutable_tensor() = TensorProtoOf(text);
    if (tensor.dtype() != tensorflow::DT_INT32) AddAttrTo(constant, "dtype").set_type(tensor.dtype());
    return constant.name();
  }
  const bool is_handle = text.front() == '@';
  tensorflow::NodeDef& node = AddNode(is_handle ? "VarHandleOp" : "Placeholder");
  *AddAttrTo(node, "shape").mutable_shape() = ShapeProtoOf(text.substr(is_handle ? 1 : 0));
  return node.name();
}

void StepGraph::AddStep(const std::vector<std::string_view>& words) {
  tensorflow::NodeDef& node = AddNode(words.front());
  for (size_t i = 1; i < words.size(); ++i) {
    if (const size_t equals = words[i].find('='); equals != std::string_view::npos) {
      SetStepAttr(node, words[i].substr(0, equals), words[i].substr(equals + 1));
    } else {
      node.add_input(AddOperand(words[i]));
    }
  }
  last_ = node.name();
  last_op_ = node.op();
}

tensorflow::AttrValue& AddAttrTo(tensorflow::NodeDef& node, std::string_view name) {
  auto& entry = *node.add_attr();
  entry.set_key(std::string(name));
  return *entry.mutable_value();
}

std::unique_ptr<Model> LoadGraphIn(const Sandbox& sandbox, const tensorflow::GraphDef& graph) {
  EXPECT_TRUE(sandbox.Write("graph.pb", graph.SerializeAsString()));
  return LoadMessageFile(Disk(), sandbox.PathOf("graph.pb"));
}

std::string InferredText(const Model& model, const std::string& node, std::span<const FedShape> feeds) {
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

}  // namespace modellint
