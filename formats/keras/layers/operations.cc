#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "formats/keras/layers/layer_call.h"

namespace modellint {
namespace {

void ExpectOperands(LayerCall& call, size_t count) {
  const SavedCall* saved = call.inputs().saved;
  if (saved == nullptr || saved->keywords == nullptr) return;
  const size_t given = saved->positional + saved->keywords->size();
  if (given != count) call.Refuse("takes {}, but gets {}", Counted(static_cast<int64_t>(count), "operand"), given);
}

void InferUnaryOperation(LayerCall& call) {
  ExpectOperands(call, 1);
  KeepShape(call);
}

void InferBinaryOperation(LayerCall& call) {
  ExpectOperands(call, 2);
  const std::vector<Shape>& inputs = call.inputs().tensors;
  // The other is then a number.
  if (inputs.size() == 1 && call.inputs().named.empty()) return call.Output(inputs[0].rank() > 1 && inputs[0].dims().back() != 1 ? inputs[0] : Shape());
  if (inputs.size() != 2 || !inputs[0].has_rank() || !inputs[1].has_rank()) return call.Output(Shape());
  const std::optional<KerasDims> dims = BroadcastDims(inputs[0].dims(), inputs[1].dims());
  if (!dims) return call.Refuse("cannot broadcast {} and {}", inputs[0].ToString(), inputs[1].ToString());
  call.Output(*dims);
}

void InferReductionOperation(LayerCall& call) {
  ExpectOperands(call, 1);
  const Shape input = call.Input();
  if (!input.has_rank() || !IntegersIn(call.Argument("axis"))) return call.Output(Shape());
  const std::vector<size_t> axes = call.Axes("axis", input.rank());
  KerasDims dims;
  for (size_t i = 0; i < input.rank(); ++i) {
    const bool is_reduced = std::ranges::binary_search(axes, i);
    if (!is_reduced || call.Flag("keepdims")) dims.push_back(is_reduced ? 1 : input.dims()[i]);
  }
  call.Output(dims);
}

void InferSqueezeOperation(LayerCall& call) {
  KerasDims dims = call.Input().dims();
  if (dims.empty() || !IntegerIn(call.Argument("axis"))) return call.Output(Shape());
  for (const size_t axis : call.Axes("axis", dims.size())) dims.erase(dims.begin() + static_cast<ptrdiff_t>(axis));
  call.Output(dims);
}

void InferExpandDimsOperation(LayerCall& call) {
  ExpectOperands(call, 1);
  KerasDims dims = call.Input().dims();
  if (dims.empty() || !IntegerIn(call.Argument("axis"))) return call.Output(Shape());
  for (const size_t axis : call.Axes("axis", dims.size() + 1)) dims.insert(dims.begin() + static_cast<ptrdiff_t>(axis), 1);
  call.Output(dims);
}

void InferTransposeOperation(LayerCall& call) {
  ExpectOperands(call, 1);
  const std::optional<KerasDims> order = IntegersIn(call.Argument("axes"));
  if (!order || order->empty()) return call.Output(Shape());
  const KerasDims input = call.InputOfRank(order->size());
  const std::vector<size_t> axes = call.Axes("axes", input.size());
  if (std::ranges::adjacent_find(axes) != axes.end()) call.Refuse("names an axis twice");
  if (!call.refusal.empty()) return;
  KerasDims dims;
  for (const int64_t axis : *order) dims.push_back(input[static_cast<size_t>(axis < 0 ? axis + std::ssize(input) : axis)]);
  call.Output(dims);
}

void InferReshapeOperation(LayerCall& call) {
  const std::optional<KerasDims> wanted = IntegersIn(call.Argument("newshape"));
  if (!wanted) return call.Output(Shape());
  call.Output(FitNewShape(call, *wanted, call.Input().has_rank() ? SizeProduct(call.Input().dims()) : Shape::kUnknown));
}

void InferOneOutput(LayerCall& call) { call.Output(Shape()); }

constexpr auto kKerasOperations = std::to_array<LayerRow>({
    {"Absolute Abs Negative Square Sqrt Rsqrt Exp Expm1 Log Log1p Sin Cos Tan Tanh Sign Floor Ceil Round Clip Cast "
     "LogicalNot StopGradient Relu Relu6 Sigmoid Softplus Softsign Silu LeakyRelu Elu Selu Gelu Softmax LogSoftmax",
     InferUnaryOperation, LayerTakes::kAnything},
    {"Add Subtract Multiply Divide TrueDivide FloorDivide Mod Power Maximum Minimum Equal NotEqual Less LessEqual "
     "Greater GreaterEqual LogicalAnd LogicalOr",
     InferBinaryOperation, LayerTakes::kAnything},
    {"Mean Sum Max Min Amax Amin Prod Std Var All Any", InferReductionOperation, LayerTakes::kAnything},
    {"Concatenate", ConcatenateInputs, LayerTakes::kOnlyList},
    {"Squeeze", InferSqueezeOperation, LayerTakes::kAnything},
    {"ExpandDims", InferExpandDimsOperation, LayerTakes::kAnything},
    {"Transpose", InferTransposeOperation, LayerTakes::kAnything},
    {"Reshape", InferReshapeOperation, LayerTakes::kAnything},
    {"GetItem Matmul Einsum Stack Where Tile Repeat Pad Take", InferOneOutput, LayerTakes::kAnything},
});

}  // namespace

LayerTable KerasOperations() { return kKerasOperations; }

}  // namespace modellint
