#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "proto/tensor.pb.h"

// A DataType read from a file can be any number; these functions take them all.
namespace modellint {

using tensorflow::DataType;

bool IsRefType(DataType type);
// Without `_REF`.
DataType BaseType(DataType type);
DataType RefType(DataType type);
// Neither DT_INVALID nor a number that the schema lacks.
bool IsDefinedType(DataType type);
// Real floating types, the 8-bit ones included.
bool IsFloatType(DataType type);
bool IsComplexType(DataType type);
// Bytes of one element; 0 for strings, variants, resources and undefined types.
int ByteWidth(DataType type);

// Python's name: "float32", "float32_ref"; "dtype 77" for an undefined number.
std::string TypeName(DataType type);
std::optional<DataType> TypeNamed(std::string_view name);
std::vector<std::string_view> TypeNames();

}  // namespace modellint
