#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include "formats/keras/layers/layer_call.h"

namespace modellint {
namespace {

void RefusePair(LayerCall& call, std::string_view verb, const Shape& a, const Shape& b) {
  call.Refuse("cannot {} {} and {}", verb, ShapeText(a), ShapeText(b));
}

void InferElementwiseMerge(LayerCall& call) {
  const std::vector<Shape>& inputs = call.inputs().tensors;
  if (call.class_name() == "Subtract" && inputs.size() != 2) call.Refuse("takes 2 inputs, but gets {}", inputs.size());
  if (inputs.empty() || std::ranges::any_of(inputs, [](const Shape& input) { return input.rank() == 0; })) {
    return call.Output(Shape());
  }
  KerasDims merged;
  for (const Shape& input : inputs) {
    const std::optional<KerasDims> both =
        BroadcastDims(merged, KerasDims(input.dims().begin() + 1, input.dims().end()));
    if (!both) return RefusePair(call, "merge", inputs.front(), input);
    merged = *both;
  }
  call.Output(JoinDims({{Shape::kUnknown}, merged}));
}

void InferDot(LayerCall& call) {
  if (call.inputs().tensors.size() != 2)
    return call.Refuse("takes 2 inputs, but gets {}", call.inputs().tensors.size());
  const KerasDims axes = IntegersIn(call.Argument("axes")).value_or(KerasDims());
  if (call.Argument("axes").is_array() && axes.size() != 2)
    return call.Refuse("needs one axis for each of its 2 inputs");
  if (axes.empty() || call.Input(0).rank() == 0 || call.Input(1).rank() == 0) return call.Output(Shape());
  KerasDims dims = {call.Input(0).dims()[0]};
  std::array<int64_t, 2> summed{};
  for (const size_t side : {0U, 1U}) {
    const KerasDims input = call.Input(side).dims();
    const int64_t given = side == 0 ? axes.front() : axes.back();
    const int64_t axis = given < 0 ? (given % std::ssize(input) + std::ssize(input)) % std::ssize(input) : given;
    if (axis < 1 || axis >= std::ssize(input))
      return call.Refuse("cannot sum over axis {} of {}", given, ShapeText(call.Input(side)));
    summed.at(side) = input[static_cast<size_t>(axis)];
    dims.insert(dims.end(), input.begin() + 1, input.begin() + axis);
    dims.insert(dims.end(), input.begin() + axis + 1, input.end());
  }
  if (SizesDiffer(summed[0], summed[1])) RefusePair(call, "take the dot product of", call.Input(0), call.Input(1));
  if (dims.size() == 1) dims.push_back(1);
  call.Output(dims);
}

constexpr auto kMergingLayers = std::to_array<LayerRow>({
    {"Add Subtract Multiply Average Maximum Minimum", InferElementwiseMerge, LayerTakes::kOnlyList},
    {"Concatenate", ConcatenateInputs, LayerTakes::kOnlyList},
    {"Dot", InferDot, LayerTakes::kOnlyList},
});

}  // namespace

void ConcatenateInputs(LayerCall& call) {
  const std::vector<Shape>& inputs = call.inputs().tensors;
  const auto known = std::ranges::find_if(inputs, &Shape::has_rank);
  if (known == inputs.end()) return call.Output(Shape());
  const bool is_first_axis = call.layer().kind == KerasLayer::Kind::kOperation && call.Argument("axis").is_null();
  const std::vector<size_t> axes = is_first_axis ? std::vector<size_t>{0} : call.Axes("axis", known->rank());
  if (axes.size() != 1 || known->rank() == 0) return call.Output(Shape());
  KerasDims dims = known->dims();
  dims[axes[0]] = 0;
  for (const Shape& input : inputs) {
    if (input.has_rank() && input.rank() != dims.size()) return RefusePair(call, "join", *known, input);
    for (size_t i = 0; i < dims.size(); ++i) {
      const int64_t size = input.has_rank() ? input.dims()[i] : Shape::kUnknown;
      if (i != axes[0] && i > 0 && SizesDiffer(dims[i], size)) return RefusePair(call, "join", *known, input);
      dims[i] = i == axes[0] ? SizePlus(dims[i], size) : std::max(dims[i], size);
    }
  }
  call.Output(dims);
}

LayerTable MergingLayers() { return kMergingLayers; }

}  // namespace modellint
