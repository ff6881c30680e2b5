#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "formats/keras/layers/layer_call.h"

namespace modellint {
namespace {

// Refuses the call without it.
const KerasJson& RequiredArgument(LayerCall& call, std::string_view name) {
  const KerasJson& value = call.Argument(name);
  if (value.is_null() || value.is_string()) call.Refuse("has no valid '{}'", name);
  return value;
}

// Nothing unless the argument is one axis that the rank has.
std::optional<ptrdiff_t> OneAxis(LayerCall& call, std::string_view name, size_t rank) {
  if (!call.Input().has_rank() || !IntegerIn(call.Argument(name))) return std::nullopt;
  const std::vector<size_t> axes = call.Axes(name, rank);
  return axes.empty() ? std::nullopt : std::optional(static_cast<ptrdiff_t>(axes.front()));
}

void InferSqueezeOperation(LayerCall& call) {
  KerasDims dims = call.Input().dims();
  const std::optional<ptrdiff_t> axis = OneAxis(call, "axis", dims.size());
  if (!axis) return call.Output(Shape());
  if (SizesDiffer(dims.begin()[*axis], 1)) call.Refuse("cannot squeeze axis {} of {}", *axis, ShapeText(call.Input()));
  dims.erase(dims.begin() + *axis);
  call.Output(dims);
}

void InferExpandDimsOperation(LayerCall& call) {
  ExpectOperands(call, 1);
  RequiredArgument(call, "axis");
  KerasDims dims = call.Input().dims();
  const std::optional<ptrdiff_t> axis = OneAxis(call, "axis", dims.size() + 1);
  if (!axis) return call.Output(Shape());
  dims.insert(dims.begin() + *axis, 1);
  call.Output(dims);
}

void InferTransposeOperation(LayerCall& call) {
  ExpectOperands(call, 1);
  const std::optional<KerasDims> order = IntegersIn(call.Argument("axes"));
  if (!order) {
    const KerasDims dims = call.Input().dims();
    return call.Output(dims.empty() ? Shape() : Shape(KerasDims(dims.rbegin(), dims.rend())));
  }
  const KerasDims input = call.InputOfRank(order->size());
  const std::vector<size_t> axes = call.Axes("axes", input.size());
  if (std::ranges::adjacent_find(axes) != axes.end()) call.Refuse("names an axis twice");
  if (!call.refusal.empty()) return;
  KerasDims dims;
  for (const int64_t axis : *order)
    dims.push_back(input[static_cast<size_t>(axis < 0 ? axis + std::ssize(input) : axis)]);
  call.Output(dims);
}

void InferSwapaxesOperation(LayerCall& call) {
  ExpectOperands(call, 1);
  RequiredArgument(call, "axis1");
  RequiredArgument(call, "axis2");
  KerasDims dims = call.Input().dims();
  const std::optional<ptrdiff_t> first = OneAxis(call, "axis1", dims.size());
  const std::optional<ptrdiff_t> second = OneAxis(call, "axis2", dims.size());
  if (!first || !second) return call.Output(Shape());
  std::iter_swap(dims.begin() + *first, dims.begin() + *second);
  call.Output(dims);
}

void InferReshapeOperation(LayerCall& call) {
  ExpectOperands(call, 1);
  const std::optional<KerasDims> wanted = IntegersIn(RequiredArgument(call, "newshape"));
  if (!wanted) return call.Output(Shape());
  if (std::ranges::count(*wanted, -1) > 1) call.Refuse("leaves more than one size of its new shape open");
  call.Output(FitNewShape(call, *wanted, call.Input().has_rank() ? SizeProduct(call.Input().dims()) : Shape::kUnknown));
}

void InferStackOperation(LayerCall& call) {
  const std::vector<Shape>& inputs = call.inputs().tensors;
  KerasDims dims = call.Input().dims();
  for (const Shape& input : inputs) {
    if (!input.CompatibleWith(inputs.front()))
      call.Refuse("cannot stack {} and {}", ShapeText(inputs.front()), ShapeText(input));
  }
  const std::optional<ptrdiff_t> axis = OneAxis(call, "axis", dims.size() + 1);
  if (!axis || call.Operand(0).size() != inputs.size()) return call.Output(Shape());
  dims.insert(dims.begin() + *axis, std::ssize(inputs));
  call.Output(dims);
}

void InferSplitOperation(LayerCall& call) {
  constexpr int64_t kMostSizes = 512;
  ExpectOperands(call, 1);
  const std::optional<int64_t> parts = IntegerIn(RequiredArgument(call, "indices_or_sections"));
  if (parts && *parts < 1) call.Refuse("cannot split into {} parts", *parts);
  KerasDims dims = call.Input().dims();
  const std::optional<ptrdiff_t> axis = OneAxis(call, "axis", dims.size());
  if (!parts || *parts < 1 || *parts * std::ssize(dims) > kMostSizes || !axis) return;
  int64_t& size = dims.begin()[*axis];
  if (size > 0 && size % *parts != 0)
    call.Refuse("cannot split axis {} of {} into {} equal parts", *axis, ShapeText(call.Input()), *parts);
  size = size < 0 ? Shape::kUnknown : size / *parts;
  call.outputs.emplace(*parts, Shape(dims));
}

void InferTileOperation(LayerCall& call) {
  ExpectOperands(call, 1);
  const std::optional<KerasDims> repeats = IntegersIn(RequiredArgument(call, "repeats"));
  KerasDims dims = call.Input().dims();
  if (!repeats || dims.size() < repeats->size()) return call.Output(Shape());
  std::transform(repeats->rbegin(), repeats->rend(), dims.rbegin(), dims.rbegin(), SizeTimes);
  call.Output(dims.empty() ? Shape() : Shape(dims));
}

void InferRepeatOperation(LayerCall& call) {
  ExpectOperands(call, 1);
  const std::optional<int64_t> repeats = IntegerIn(RequiredArgument(call, "repeats"));
  KerasDims dims = call.Input().dims();
  const std::optional<ptrdiff_t> axis = OneAxis(call, "axis", dims.size());
  if (!axis) return call.Output(Shape());
  dims.begin()[*axis] = SizeTimes(dims.begin()[*axis], repeats.value_or(Shape::kUnknown));
  call.Output(dims);
}

void InferPadOperation(LayerCall& call) {
  const KerasJson& widths = RequiredArgument(call, "pad_width");
  if (!widths.is_array() || widths.size() < 2 || !widths[0].is_array()) return call.Output(Shape());
  KerasDims dims = call.InputOfRank(widths.size());
  for (size_t i = 0; i < dims.size(); ++i) {
    const KerasDims ends = IntegersIn(widths[i]).value_or(KerasDims());
    dims[i] = ends.size() == 2 ? SizePlus(dims[i], SizePlus(ends[0], ends[1])) : Shape::kUnknown;
  }
  call.Output(dims);
}

// As Python slices a list of this size.
int64_t SlicedSize(LayerCall& call, const KerasJson& slice, int64_t size) {
  std::array<std::optional<int64_t>, 3> parts;
  bool is_known = size >= 0;
  for (size_t i = 0; const std::string_view key : {"start", "stop", "step"}) {
    const KerasJson& value = MemberOf(slice, key);
    if (!HasMember(slice, key) || value.is_string()) call.Refuse("has a slice without a valid '{}'", key);
    parts.at(i) = IntegerIn(value);
    is_known = is_known && (parts.at(i) || value.is_null());
    ++i;
  }
  const int64_t step = parts[2].value_or(1);
  if (step == 0) call.Refuse("has a slice with the step 0");
  if (!is_known || step <= 0) return Shape::kUnknown;
  const auto position = [&](int64_t at) { return std::clamp<int64_t>(at < 0 ? at + size : at, 0, size); };
  return std::max<int64_t>(position(parts[1].value_or(size)) - position(parts[0].value_or(0)) + step - 1, 0) / step;
}

// Null for a new axis, a number, a slice or an ellipsis. A tensor is none of them.
bool IsPlainKey(LayerCall& call, const KerasJson& key) {
  const std::string_view type = StringAt(key, "class_name");
  if (key.is_string() ||
      (key.is_object() && (!type.starts_with("__") || !type.ends_with("__") || !HasMember(key, "config")))) {
    call.Refuse("cannot index by {}", Briefly(key));
  }
  return key.is_null() || IntegerIn(key) || type == "__slice__" || type == "__ellipsis__";
}

void InferGetItemOperation(LayerCall& call) {
  ExpectOperands(call, 2);
  const KerasJson& given = call.Operand(1);
  if (given.is_null()) return call.Output(Shape());
  const KerasJson keys = given.is_array() ? given : KerasJson::array({given});
  const auto count = [&](const auto& test) { return std::count_if(keys.begin(), keys.end(), test); };
  const auto is_ellipsis = [](const KerasJson& key) { return StringAt(key, "class_name") == "__ellipsis__"; };
  const bool are_plain = count([&](const KerasJson& key) { return !IsPlainKey(call, key); }) == 0;
  const KerasDims input = call.Input().dims();
  if (!are_plain || input.empty() || count(is_ellipsis) > 1) return call.Output(Shape());
  const ptrdiff_t left =
      std::ssize(input) - count([&](const KerasJson& key) { return !key.is_null() && !is_ellipsis(key); });
  if (left < 0) return call.Refuse("has more indices than {} has axes", ShapeText(call.Input()));
  KerasDims dims;
  auto size = input.begin();
  for (const KerasJson& key : keys) {
    if (key.is_null()) {
      dims.push_back(1);
    } else if (is_ellipsis(key)) {
      dims.insert(dims.end(), size, size + left);
      size += left;
    } else if (const std::optional<int64_t> index = IntegerIn(key)) {
      if (*size >= 0 && (*index >= *size || *index < -*size))
        call.Refuse("takes index {} of {}", *index, ShapeText(call.Input()));
      ++size;
    } else {
      dims.push_back(SlicedSize(call, MemberOf(key, "config"), *size++));
    }
  }
  dims.insert(dims.end(), size, input.end());
  call.Output(dims);
}

constexpr auto kArrayOperations = std::to_array<LayerRow>({
    {"Concatenate", ConcatenateInputs, LayerTakes::kOnlyList},
    {"Stack", InferStackOperation, LayerTakes::kOnlyList},
    {"Split", InferSplitOperation, LayerTakes::kAnything},
    {"Squeeze", InferSqueezeOperation, LayerTakes::kAnything},
    {"ExpandDims", InferExpandDimsOperation, LayerTakes::kAnything},
    {"Transpose", InferTransposeOperation, LayerTakes::kAnything},
    {"Swapaxes", InferSwapaxesOperation, LayerTakes::kAnything},
    {"Reshape", InferReshapeOperation, LayerTakes::kAnything},
    {"Tile", InferTileOperation, LayerTakes::kAnything},
    {"Repeat", InferRepeatOperation, LayerTakes::kAnything},
    {"Pad", InferPadOperation, LayerTakes::kAnything},
    {"GetItem", InferGetItemOperation, LayerTakes::kAnything},
});

}  // namespace

LayerTable ArrayOperations() { return kArrayOperations; }

}  // namespace modellint
