#include "model/dtype.h"

#include <array>
#include <utility>

#include <fmt/core.h>

#include "model/narrow_dtypes.h"

namespace modellint {
namespace {

constexpr int kRefOffset = 100;

struct TypeFacts {
  std::string_view name;
  int width = 0;
  bool floating = false;
};

// By DataType number.
constexpr auto kTypeFacts = std::to_array<TypeFacts>({
    {"invalid"},
    {"float32", 4, true},
    {"float64", 8, true},
    {"int32", 4},
    {"uint8", 1},
    {"int16", 2},
    {"int8", 1},
    {"string"},
    {"complex64", 8},
    {"int64", 8},
    {"bool", 1},
    {"qint8", 1},
    {"quint8", 1},
    {"qint32", 4},
    {"bfloat16", 2, true},
    {"qint16", 2},
    {"quint16", 2},
    {"uint16", 2},
    {"complex128", 16},
    {"float16", 2, true},
    {"resource"},
    {"variant"},
    {"uint32", 4},
    {"uint64", 8},
    {"float8_e5m2", 1, true},
    {"float8_e4m3fn", 1, true},
    {"float8_e4m3fnuz", 1, true},
    {"float8_e4m3b11fnuz", 1, true},
    {"float8_e5m2fnuz", 1, true},
    {"int4", 1},
    {"uint4", 1},
    {"int2", 1},
    {"uint2", 1},
    {"float4_e2m1fn", 1, true},
});
constexpr int kTypeCount = static_cast<int>(kTypeFacts.size());

constexpr auto kNarrowTypes = std::to_array<std::pair<DataType, std::string_view>>({
    {kFloat6E2m3, "float6_e2m3fn"},
    {kFloat6E3m2, "float6_e3m2fn"},
    {kFloat8E8m0, "float8_e8m0fnu"},
});

const TypeFacts& FactsOf(DataType type) { return kTypeFacts.at(IsDefinedType(type) ? BaseType(type) : 0); }

}  // namespace

bool IsRefType(DataType type) { return type > kRefOffset && type < 2 * kRefOffset; }

DataType BaseType(DataType type) { return IsRefType(type) ? static_cast<DataType>(type - kRefOffset) : type; }

DataType RefType(DataType type) {
  return type > 0 && type < kRefOffset ? static_cast<DataType>(type + kRefOffset) : type;
}

bool IsDefinedType(DataType type) { return BaseType(type) > 0 && BaseType(type) < kTypeCount; }

bool IsFloatType(DataType type) { return FactsOf(type).floating; }

bool IsComplexType(DataType type) {
  return BaseType(type) == tensorflow::DT_COMPLEX64 || BaseType(type) == tensorflow::DT_COMPLEX128;
}

int ByteWidth(DataType type) { return FactsOf(type).width; }

std::string TypeName(DataType type) {
  for (const auto& [narrow, name] : kNarrowTypes) {
    if (narrow == type) return std::string(name);
  }
  if (!IsDefinedType(type)) return fmt::format("dtype {}", static_cast<int>(type));
  return fmt::format("{}{}", FactsOf(type).name, IsRefType(type) ? "_ref" : "");
}

std::optional<DataType> TypeNamed(std::string_view name) {
  for (int number = 1; number < kTypeCount; ++number) {
    if (kTypeFacts.at(number).name == name) return static_cast<DataType>(number);
  }
  for (const auto& [narrow, narrow_name] : kNarrowTypes) {
    if (narrow_name == name) return narrow;
  }
  return std::nullopt;
}

std::vector<std::string_view> TypeNames() {
  std::vector<std::string_view> names;
  for (int number = 1; number < kTypeCount; ++number) names.push_back(kTypeFacts.at(number).name);
  for (const auto& narrow : kNarrowTypes) names.push_back(narrow.second);
  return names;
}

}  // namespace modellint
