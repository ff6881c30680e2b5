#include "formats/tensorflow/shapes/op_context.h"

#include <algorithm>
#include <limits>

#include "formats/tensorflow/graph/program.h"

namespace modellint::shapes {
namespace {

// What the ops of variables, lists and tables call the types behind their handles.
constexpr std::string_view kValueTypeAttrs[] = {"dtype", "element_dtype", "value_dtype", "Tout", "Tval"};
constexpr std::string_view kKeyTypeAttrs[] = {"key_dtype", "Tin", "Tkey"};

// A handle's own type says nothing about what it holds.
DataType HeldTypeOf(const Node& node, std::span<const std::string_view> attrs) {
  for (const std::string_view attr : attrs) {
    const DataType type = FindAttrDef(*node.op_def(), attr) != nullptr ? node.TypeAttr(attr) : tensorflow::DT_INVALID;
    if (IsDefinedType(type) && type != tensorflow::DT_RESOURCE && type != tensorflow::DT_VARIANT) return type;
  }
  return tensorflow::DT_INVALID;
}

HeldTypes HeldTypesOf(const Node& node) {
  return {.value = HeldTypeOf(node, kValueTypeAttrs), .key = HeldTypeOf(node, kKeyTypeAttrs)};
}

}  // namespace

int OpContext::producer() const {
  const Program& program = node_.graph().program();
  // A body has no version of its own, and is read as the newest.
  return node_.graph().is_function() ? std::numeric_limits<int>::max() : program.producer();
}

const Values* OpContext::Constant(size_t input) const {
  const Values* values = In(input).values;
  return values != nullptr && std::ranges::find(*values, kAnyValue) == values->end() ? values : nullptr;
}

std::optional<int64_t> OpContext::Number(size_t input) const {
  const Values* values = Constant(input);
  if (values == nullptr || values->size() != 1) return std::nullopt;
  return values->front();
}

std::optional<Values> OpContext::Vector(size_t input) {
  const int64_t length = WithRank(input, 1)[0];
  if (length == kAnySize || length > kMaxRank) return std::nullopt;
  if (const Values* values = In(input).values) return *values;
  return Values(static_cast<size_t>(length), kAnyValue);
}

const Dims* OpContext::AsShape(size_t input) {
  std::optional<Values> sizes = Vector(input);
  if (!sizes) return nullptr;
  for (int64_t& size : *sizes) {
    if (size == kAnyValue) size = kAnySize;
    if (size < kAnySize) {
      Misfit("{} is {}, and a size cannot be negative", NameOf(input), ValuesText(*In(input).values));
      return nullptr;
    }
  }
  return Intern(*sizes);
}

int64_t OpContext::AsSize(size_t input) {
  WithRank(input, 0);
  const std::optional<int64_t> size = Number(input);
  if (size && *size < 0) Misfit("{} is {}, and a size cannot be negative", NameOf(input), *size);
  return std::max(size.value_or(kAnySize), kAnySize);
}

Dims OpContext::WithRank(size_t input, int64_t rank) {
  const Dims* dims = DimsOf(input);
  if (dims != nullptr && RankOf(*dims) == rank) return *dims;
  if (dims != nullptr && !Overlooks(*dims, rank))
    Misfit("{} must have rank {}, but has shape {}", NameOf(input), rank, ShapeText(dims));
  return AnyOfRank(rank);
}

bool OpContext::Overlooks(const Dims& dims, int64_t wanted_rank) {
  if (importing() || RankOf(dims) + wanted_rank != 1 || !Compatible(Product(dims), 1)) return false;
  GiveUp();
  return true;
}

const Dims* OpContext::WithRankAtLeast(size_t input, int64_t rank) {
  const Dims* dims = DimsOf(input);
  if (dims == nullptr || RankOf(*dims) >= rank) return dims;
  Misfit("{} must have rank {} or more, but has shape {}", NameOf(input), rank, ShapeText(dims));
  return nullptr;
}

std::string OpContext::NameOf(size_t input) const {
  const tensorflow::OpDef::ArgDef* arg = node_.input_ports().ArgAt(static_cast<int64_t>(input));
  const bool single = arg != nullptr && arg->number_attr().empty() && arg->type_list_attr().empty();
  return single ? fmt::format("input '{}'", arg->name()) : fmt::format("input {}", input);
}

int64_t OpContext::Same(int64_t a, int64_t b, std::string_view what) {
  if (!Compatible(a, b)) Misfit("{} must be equal, but are {} and {}", what, a, b);
  return std::max(a, b);
}

const Dims* OpContext::Same(const Dims* a, const Dims* b, std::string_view what) {
  if (Compatible(a, b)) return pool_.Merge(a, b);
  Misfit("{} must be equal, but are {} and {}", what, ShapeText(a), ShapeText(b));
  return nullptr;
}

std::optional<size_t> OpContext::Axis(int64_t axis, int64_t rank) {
  const std::optional<size_t> position = AxisPosition(axis, rank);
  if (!position) Misfit("there is no axis {} in a tensor of rank {}", axis, rank);
  return position;
}

int64_t OpContext::Int(std::string_view attr) { return OrGiveUp(node_.IntAttr(attr)); }
bool OpContext::Bool(std::string_view attr) { return OrGiveUp(node_.BoolAttr(attr)); }
std::string_view OpContext::String(std::string_view attr) { return OrGiveUp(node_.StringAttr(attr)); }

std::span<const int64_t> OpContext::Ints(std::string_view attr) {
  const tensorflow::AttrValue* value = node_.Attr(attr);
  if (value != nullptr && value->has_list()) {
    return {value->list().i().data(), static_cast<size_t>(value->list().i_size())};
  }
  if (value == nullptr || value->value_case() != tensorflow::AttrValue::VALUE_NOT_SET) GiveUp();
  return {};
}

const Dims* OpContext::ShapeAttr(std::string_view attr) {
  const tensorflow::AttrValue* value = node_.Attr(attr);
  if (value != nullptr && value->has_shape()) return pool_.Intern(value->shape());
  GiveUp();
  return nullptr;
}

void OpContext::Set(size_t output, const Fact& fact) {
  if (output < outputs_.size()) outputs_[output] = fact;
}

void OpContext::SetHandle(size_t output, const Dims* content) {
  Set(output, Fact{.dims = Intern({}), .content = content, .held = HeldTypesOf(node_)});
}

void OpContext::CheckHeldTypes() {
  const HeldTypes held = In(0).held;
  if (held == HeldTypes{}) return;
  const auto check = [this](DataType actual, DataType wanted, std::string_view what) {
    if (actual == wanted || actual == tensorflow::DT_INVALID || wanted == tensorflow::DT_INVALID) return;
    Object({Objection::Kind::kHeldType, fmt::format("expects {} of type {}, but {} holds {}", what, TypeName(wanted),
                                                    NameOf(0), TypeName(actual))});
  };
  const HeldTypes wanted = HeldTypesOf(node_);
  check(held.value, wanted.value, "values");
  check(held.key, wanted.key, "keys");
}

void OpContext::SetValues(size_t output, Values values) {
  if (output >= outputs_.size() || outputs_[output].dims == nullptr || RankOf(values) > kMaxValues) return;
  const Dims& dims = *outputs_[output].dims;
  if (Product(dims) != RankOf(values) || std::ranges::find(dims, kAnySize) != dims.end()) return;
  const DataType type = node_.output_ports().TypeAt(static_cast<int64_t>(output));
  if (type != tensorflow::DT_INT32 && type != tensorflow::DT_INT64 && type != tensorflow::DT_BOOL) return;
  for (int64_t& value : values) {
    if (value == kAnyValue) continue;
    if (type == tensorflow::DT_BOOL) value = value != 0 ? 1 : 0;
    if (type == tensorflow::DT_INT32 && value != static_cast<int32_t>(value)) value = kAnyValue;
  }
  outputs_[output].values = pool_.Intern(values);
}

void OpContext::Object(Objection objection) {
  if (!objection_) objection_ = std::move(objection);
}

}  // namespace modellint::shapes
