#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "formats/keras/layers/layer_call.h"

// The classes of keras.ops that compute. array_operations.cc has those that rearrange.
namespace modellint {
namespace {

void InferUnaryOperation(LayerCall& call) {
  ExpectOperands(call, 1);
  KeepShape(call);
}

void InferAxisOperation(LayerCall& call) {
  ExpectOperands(call, 1);
  if (call.Argument("axis").is_null()) return call.Output(Shape());
  if (call.Input().rank() > 0) call.Axes("axis", call.Input().rank());
  KeepShape(call);
}

void InferBinaryOperation(LayerCall& call) {
  ExpectOperands(call, 2);
  const std::vector<Shape>& inputs = call.inputs().tensors;
  for (const size_t side : {0U, 1U}) {
    const KerasJson& operand = call.Operand(side);
    if (operand.is_string() ||
        (operand.is_null() && call.inputs().saved != nullptr && call.inputs().saved->positional == 2)) {
      call.Refuse("gets {} as an operand", Briefly(operand));
    }
    if (operand.is_number() && inputs.size() == 1) return call.Output(inputs[0]);
  }
  if (inputs.size() != 2 || !inputs[0].has_rank() || !inputs[1].has_rank()) return call.Output(Shape());
  const std::optional<KerasDims> dims = BroadcastDims(inputs[0].dims(), inputs[1].dims());
  if (!dims) return call.Refuse("cannot broadcast {} and {}", ShapeText(inputs[0]), ShapeText(inputs[1]));
  call.Output(*dims);
}

void InferMatmulOperation(LayerCall& call) {
  ExpectOperands(call, 2);
  const KerasDims left = call.Input(0).dims();
  const KerasDims right = call.Input(1).dims();
  if (left.size() < 2 || right.size() < 2) return call.Output(Shape());
  const auto batch = BroadcastDims({left.begin(), left.end() - 2}, {right.begin(), right.end() - 2});
  if (!batch || SizesDiffer(left.back(), right[right.size() - 2])) {
    return call.Refuse("cannot multiply {} by {}", ShapeText(call.Input(0)), ShapeText(call.Input(1)));
  }
  call.Output(JoinDims({*batch, {left[left.size() - 2], right.back()}}));
}

void InferReductionOperation(LayerCall& call) {
  ExpectOperands(call, 1);
  const Shape input = call.Input();
  const KerasJson& axis = call.Argument("axis");
  if (axis.is_string()) call.Refuse("has the axis {}", Briefly(axis));
  if (axis.is_null() && !call.Flag("keepdims")) return call.Output(Shape::Scalar());
  if (!input.has_rank() || !IntegersIn(axis) || axis.empty()) return call.Output(Shape());
  const std::vector<size_t> axes = call.Axes("axis", input.rank());
  KerasDims dims;
  for (size_t i = 0; i < input.rank(); ++i) {
    const bool is_reduced = std::ranges::binary_search(axes, i);
    if (!is_reduced || call.Flag("keepdims")) dims.push_back(is_reduced ? 1 : input.dims()[i]);
  }
  call.Output(dims);
}

void InferOneOutput(LayerCall& call) { call.Output(Shape()); }

constexpr auto kComputingOperations = std::to_array<LayerRow>({
    {"Absolute Abs Negative Square Sqrt Rsqrt Exp Expm1 Log Log1p Log2 Log10 Sin Cos Tan Tanh Sign Floor Ceil Round "
     "Reciprocal Erf LogicalNot StopGradient Relu Relu6 Sigmoid LogSigmoid HardSigmoid Softplus Softsign Silu HardSilu "
     "LeakyRelu Elu Selu Gelu Clip Cast",
     InferUnaryOperation, LayerTakes::kAnything},
    {"Softmax LogSoftmax Cumsum Cumprod Flip Roll Sort Normalize", InferAxisOperation, LayerTakes::kAnything},
    {"Add Subtract Multiply Divide TrueDivide FloorDivide Mod Power Maximum Minimum Equal NotEqual Less LessEqual "
     "Greater GreaterEqual LogicalAnd LogicalOr",
     InferBinaryOperation, LayerTakes::kAnything},
    {"Matmul", InferMatmulOperation, LayerTakes::kAnything},
    {"Mean Sum Max Min Amax Amin Prod Std Var All Any Argmax Argmin Logsumexp", InferReductionOperation,
     LayerTakes::kAnything},
    {"Einsum Where Take OneHot", InferOneOutput, LayerTakes::kAnything},
});

}  // namespace

void ExpectOperands(LayerCall& call, size_t count) {
  const SavedCall* saved = call.inputs().saved;
  if (saved == nullptr || saved->keywords == nullptr) return;
  const size_t given = saved->positional + saved->keywords->size();
  if (given != count) call.Refuse("takes {}, but gets {}", Counted(static_cast<int64_t>(count), "operand"), given);
}

LayerTable ComputingOperations() { return kComputingOperations; }

}  // namespace modellint
