#include "rules/object/nest.h"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <map>
#include <unordered_set>

#include <fmt/core.h>

// Recursion is safe here: the parser limits how deep messages nest.
namespace modellint {
namespace {

using tensorflow::StructuredValue;
using tensorflow::TypeSpecProto;

std::optional<LoadObstacle> UndecodableIn(const StructuredValue& value, const google::protobuf::Message& holder);

std::optional<LoadObstacle> BadNestType(DataType type, const google::protobuf::Message& holder) {
  // Another number may be a type of a newer release.
  if (type != tensorflow::DT_INVALID) return std::nullopt;
  return LoadObstacle{At(holder), "has a tensor spec or dtype that names no type"};
}

std::optional<LoadObstacle> BadNestShape(const tensorflow::TensorShapeProto& shape) {
  for (const auto& dim : shape.dim()) {
    if (dim.size() >= -1) continue;
    return LoadObstacle{.place = At(dim).Field("size"),
                        .problem = fmt::format("has a dimension of {}; only -1 stands for an unknown size", dim.size()),
                        .stops_loading = false};
  }
  return std::nullopt;
}

template <typename Spec>
std::optional<LoadObstacle> BadTensorSpec(const Spec& spec) {
  if (auto obstacle = BadNestType(spec.dtype(), spec)) return obstacle;
  return BadNestShape(spec.shape());
}

std::optional<LoadObstacle> BadTupleName(std::string_view name, bool is_field, const google::protobuf::Message& at) {
  const bool is_reserved = IsPythonKeyword(name) || (is_field && name.starts_with('_'));
  if (IsPythonIdentifier(name) && !is_reserved) return std::nullopt;
  return LoadObstacle{At(at),
                      fmt::format("has a named tuple {} '{}', which Python does not allow as a name",
                                  is_field ? "with the field" : "called", name),
                      IsPythonIdentifier(name)};
}

std::optional<LoadObstacle> BadNamedTuple(const tensorflow::NamedTupleValue& tuple) {
  if (auto obstacle = BadTupleName(tuple.name(), false, tuple)) return obstacle;
  std::unordered_set<std::string_view> fields;
  for (const auto& pair : tuple.values()) {
    if (auto obstacle = BadTupleName(pair.key(), true, pair)) return obstacle;
    if (!fields.insert(pair.key()).second) {
      return LoadObstacle{At(pair), fmt::format("has the field '{}' twice in '{}'", pair.key(), tuple.name())};
    }
    if (auto obstacle = UndecodableIn(pair.value(), pair)) return obstacle;
  }
  return std::nullopt;
}

bool StateHasKinds(const TypeSpecProto& spec, std::initializer_list<StructuredValue::KindCase> kinds) {
  const NestItems* items = ItemsOf(spec.type_state());
  return items != nullptr && std::ranges::equal(*items, kinds, {}, &StructuredValue::kind_case);
}

std::optional<LoadObstacle> BadTypeSpec(const TypeSpecProto& spec) {
  if (spec.type_spec_class() == TypeSpecProto::UNKNOWN) return LoadObstacle{At(spec), "has a type spec of no class"};
  if (auto obstacle = UndecodableIn(spec.type_state(), spec)) return obstacle;
  constexpr auto kShape = StructuredValue::kTensorShapeValue;
  constexpr auto kType = StructuredValue::kTensorDtypeValue;
  if (spec.type_spec_class() == TypeSpecProto::SPARSE_TENSOR_SPEC && !StateHasKinds(spec, {kShape, kType})) {
    return LoadObstacle{At(spec), "has a sparse tensor spec whose state is not (shape, dtype)"};
  }
  if (spec.type_spec_class() == TypeSpecProto::RAGGED_TENSOR_SPEC &&
      !StateHasKinds(spec, {kShape, kType, StructuredValue::kInt64Value, kType})) {
    return LoadObstacle{At(spec), "has a ragged tensor spec whose state is not (shape, dtype, rank, splits dtype)"};
  }
  return std::nullopt;
}

bool HasUnknownKind(const StructuredValue& value) {
  return !StructuredValue::GetReflection()->GetUnknownFields(value).empty();
}

// `holder` is blamed for an empty value, which may be an absent field and so have no place of its own.
std::optional<LoadObstacle> UndecodableIn(const StructuredValue& value, const google::protobuf::Message& holder) {
  switch (value.kind_case()) {
    case StructuredValue::KIND_NOT_SET:
      if (HasUnknownKind(value)) return std::nullopt;
      return LoadObstacle{At(holder), "holds an empty value, which is not even None"};
    case StructuredValue::kTensorShapeValue:
      return BadNestShape(value.tensor_shape_value());
    case StructuredValue::kTensorDtypeValue:
      return BadNestType(value.tensor_dtype_value(), value);
    case StructuredValue::kTensorSpecValue:
      return BadTensorSpec(value.tensor_spec_value());
    case StructuredValue::kBoundedTensorSpecValue:
      return BadTensorSpec(value.bounded_tensor_spec_value());
    case StructuredValue::kTypeSpecValue:
      return BadTypeSpec(value.type_spec_value());
    case StructuredValue::kNamedTupleValue:
      return BadNamedTuple(value.named_tuple_value());
    case StructuredValue::kDictValue:
      for (const auto& field : value.dict_value().fields()) {
        if (auto obstacle = UndecodableIn(field.value(), field)) return obstacle;
      }
      return std::nullopt;
    case StructuredValue::kListValue:
    case StructuredValue::kTupleValue:
      for (const auto& item : *ItemsOf(value)) {
        if (auto obstacle = UndecodableIn(item, item)) return obstacle;
      }
      return std::nullopt;
    default:
      return std::nullopt;
  }
}

void AddCompositeSpec(const TypeSpecProto& spec, NestTensors& tensors) {
  // Older releases do not record the count, and one variable that is passed twice is a single input.
  if (spec.num_flat_components() <= 0 || spec.type_spec_class() == TypeSpecProto::VARIABLE_SPEC) {
    tensors.exact = false;
  } else {
    tensors.components += spec.num_flat_components();
  }
}

std::map<std::string_view, const StructuredValue*> ItemsByKey(const tensorflow::DictValue& dict) {
  std::map<std::string_view, const StructuredValue*> items;
  for (const auto& field : dict.fields()) items[field.key()] = &field.value();
  return items;
}

void AddNestTensors(const StructuredValue& value, NestTensors& tensors) {
  switch (value.kind_case()) {
    case StructuredValue::kTensorSpecValue:
      tensors.plain.push_back({value.tensor_spec_value().dtype(), &value.tensor_spec_value().shape()});
      break;
    case StructuredValue::kBoundedTensorSpecValue:
      tensors.plain.push_back({value.bounded_tensor_spec_value().dtype(), &value.bounded_tensor_spec_value().shape()});
      break;
    case StructuredValue::kTypeSpecValue:
      AddCompositeSpec(value.type_spec_value(), tensors);
      break;
    case StructuredValue::kNamedTupleValue:
      for (const auto& pair : value.named_tuple_value().values()) AddNestTensors(pair.value(), tensors);
      break;
    case StructuredValue::kDictValue:
      for (const auto& [key, item] : ItemsByKey(value.dict_value())) AddNestTensors(*item, tensors);
      break;
    case StructuredValue::kListValue:
    case StructuredValue::kTupleValue:
      for (const auto& item : *ItemsOf(value)) AddNestTensors(item, tensors);
      break;
    case StructuredValue::KIND_NOT_SET:
    case StructuredValue::kTensorValue:
    case StructuredValue::kNumpyValue:
      tensors.exact = false;
      break;
    default:
      tensors.only_specs = false;
  }
}

}  // namespace

std::optional<LoadObstacle> FindUndecodable(const StructuredValue& nest, const Place& place) {
  if (nest.kind_case() == StructuredValue::KIND_NOT_SET && !HasUnknownKind(nest)) {
    return LoadObstacle{place, "is missing"};
  }
  return UndecodableIn(nest, nest);
}

const NestItems* ItemsOf(const StructuredValue& value) {
  if (value.has_list_value()) return &value.list_value().values();
  return value.has_tuple_value() ? &value.tuple_value().values() : nullptr;
}

NestTensors TensorsIn(const StructuredValue& nest) {
  NestTensors tensors;
  AddNestTensors(nest, tensors);
  return tensors;
}

bool IsPythonIdentifier(std::string_view name) {
  // Any character beyond ASCII passes for a letter.
  const auto is_letter = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || static_cast<unsigned char>(c) >= 0x80;
  };
  return !name.empty() && is_letter(name.front()) &&
         std::ranges::all_of(name, [&](char c) { return is_letter(c) || (c >= '0' && c <= '9'); });
}

bool IsPythonKeyword(std::string_view name) {
  static constexpr auto kKeywords = std::to_array<std::string_view>(
      {"False", "None",     "True",  "and",    "as",   "assert", "async",  "await",    "break",
       "class", "continue", "def",   "del",    "elif", "else",   "except", "finally",  "for",
       "from",  "global",   "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",
       "or",    "pass",     "raise", "return", "try",  "while",  "with",   "yield"});
  return std::ranges::binary_search(kKeywords, name);
}

}  // namespace modellint
