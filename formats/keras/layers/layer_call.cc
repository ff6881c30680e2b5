#include "formats/keras/layers/layer_call.h"

#include <algorithm>
#include <numeric>

#include <nlohmann/json.hpp>

#include "base/limits.h"
#include "formats/keras/config/values.h"

namespace modellint {
namespace {

constexpr int64_t kAbsurdSize = int64_t{1} << 48U;

int64_t SizeOrUnknown(const KerasJson& value) {
  return std::max(IntegerIn(value).value_or(Shape::kUnknown), Shape::kUnknown);
}

}  // namespace

LayerCall::LayerCall(KerasLayer& layer, const LayerInputs& inputs, const KerasLoader& loader, PartCaller call_part)
    : layer_(layer), inputs_(inputs), loader_(loader), call_part_(std::move(call_part)) {}

size_t LayerCall::spatial_rank() const { return SpatialRankOf(layer_.class_name); }

bool LayerCall::Flag(std::string_view name, bool absent) const {
  return HasMember(*layer_.config, name) ? IsTruthy(Argument(name)) : absent;
}

int64_t LayerCall::Size(std::string_view name, int64_t absent) const {
  return Argument(name).is_null() ? absent : SizeOrUnknown(Argument(name));
}

KerasDims LayerCall::Sizes(std::string_view name, int64_t absent) const {
  const KerasJson& value = Argument(name);
  KerasDims sizes(spatial_rank(), Size(name, absent));
  if (value.is_array() && value.size() == sizes.size())
    std::transform(value.begin(), value.end(), sizes.begin(), SizeOrUnknown);
  return sizes;
}

bool LayerCall::IsChannelsFirst() const { return StringIn(Argument("data_format")) == "channels_first"; }

std::vector<size_t> LayerCall::Axes(std::string_view name, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  std::vector<size_t> axes;
  for (const int64_t axis : IntegersIn(Argument(name)).value_or(KerasDims{-1})) {
    if (axis >= -count && axis < count) {
      axes.push_back(static_cast<size_t>(axis < 0 ? axis + count : axis));
    } else {
      Refuse("works on axis {}, but gets the shape {}", axis, ShapeText(Input()));
    }
  }
  std::ranges::sort(axes);
  return axes;
}

Shape LayerCall::Input(size_t index, const std::string& keyword) const {
  if (index < inputs_.tensors.size()) return inputs_.tensors[index];
  const auto found = inputs_.named.find(keyword);
  return found != inputs_.named.end() && !found->second.empty() ? found->second.front() : Shape();
}

const KerasJson& LayerCall::Operand(size_t index) const {
  static const KerasJson none;
  const KerasJson* arguments = inputs_.saved != nullptr ? inputs_.saved->arguments : nullptr;
  return arguments != nullptr && index < arguments->size() ? (*arguments)[index] : none;
}

KerasDims LayerCall::InputOfRank(size_t rank) {
  const Shape input = Input();
  if (input.has_rank() && input.rank() == rank) return input.dims();
  if (input.has_rank()) Refuse("needs an input with {} axes, but gets {}", rank, ShapeText(input));
  KerasDims unknown(rank, Shape::kUnknown);
  return unknown;
}

std::optional<KerasDims> LayerCall::InputOfAtLeast(size_t rank) {
  const Shape input = Input();
  if (!input.has_rank()) return std::nullopt;
  if (input.rank() >= rank) return input.dims();
  Refuse("needs an input with at least {} axes, but gets {}", rank, ShapeText(input));
  return std::nullopt;
}

int64_t LayerCall::InputWidth(size_t least_rank) {
  const std::optional<KerasDims> dims = InputOfAtLeast(least_rank);
  return dims ? dims->back() : Shape::kUnknown;
}

void LayerCall::Variable(std::string name, KerasDims dims, bool trainable, std::string_view group) {
  if (variables) variables->push_back({std::move(name), Shape(std::move(dims)), trainable, group});
}

void LayerCall::Output(KerasDims dims) { Output(std::ssize(dims) <= kMaxRank ? Shape(std::move(dims)) : Shape()); }

void LayerCall::Output(Shape shape) {
  if (!outputs) outputs.emplace();
  outputs->push_back(std::move(shape));
}

void LayerCall::OutputWithWidth(int64_t width) {
  KerasDims dims = Input().dims();
  if (dims.empty()) return Output(Shape());
  dims.back() = width;
  Output(std::move(dims));
}

Shape WithoutOpenSizes(const Shape& shape) {
  std::vector<int64_t> dims = shape.dims();
  for (int64_t& size : dims) size = std::max(size, Shape::kUnknown);
  return shape.has_rank() ? Shape(dims) : shape;
}

int64_t SizeTimes(int64_t a, int64_t b) {
  return a < 0 || b < 0 || (b > 0 && a > kAbsurdSize / b) ? Shape::kUnknown : a * b;
}

int64_t SizePlus(int64_t a, int64_t b) { return a < 0 || b < 0 || a + b > kAbsurdSize ? Shape::kUnknown : a + b; }

int64_t SizeProduct(std::span<const int64_t> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), int64_t{1}, SizeTimes);
}

KerasDims JoinDims(std::initializer_list<KerasDims> parts) {
  KerasDims dims;
  for (const KerasDims& part : parts) dims.insert(dims.end(), part.begin(), part.end());
  return dims;
}

std::optional<KerasDims> BroadcastDims(KerasDims a, KerasDims b) {
  if (a.size() < b.size()) std::swap(a, b);
  const size_t skipped = a.size() - b.size();
  for (size_t i = 0; i < b.size(); ++i) {
    int64_t& size = a[skipped + i];
    if (size != 1 && b[i] != 1 && SizesDiffer(size, b[i])) return std::nullopt;
    if (size == 1 || (size < 0 && b[i] != 1)) size = b[i];
  }
  return a;
}

void KeepShape(LayerCall& call) {
  if (call.inputs().tensors.size() <= 1) return call.Output(call.Input());
  if (call.inputs().is_list && call.layer().kind == KerasLayer::Kind::kBuiltIn) call.outputs = call.inputs().tensors;
}

}  // namespace modellint
