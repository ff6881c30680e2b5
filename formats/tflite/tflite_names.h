#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "model/dtype.h"

// The builtin operators and tensor types of TFLite.
namespace modellint {

// The release that these tables are from.
inline constexpr std::string_view kNewestTfliteRuntime = "2.19.1";
inline constexpr int32_t kTfliteCustomCode = 32;

// By builtin code: "ADD", "AVERAGE_POOL_2D".
std::span<const std::string_view> TfliteBuiltinNames();

struct TfliteType {
  struct Range {
    int64_t min;
    int64_t max;
  };

  DataType dtype;
  int bits;                      // 0 if elements have no fixed width.
  std::optional<Range> range{};  // Of the integer types that can hold quantized values.
};

// Null for a code that is newer than the tables.
const TfliteType* FindTfliteType(int code);

// A type that LiteRT has added since.
struct LiteRtType {
  std::string_view name;
  DataType dtype;  // DT_INVALID if TensorFlow has none like it.
  std::string_view release;
};
// Null for any other code.
const LiteRtType* FindLiteRtType(int code);

// DT_INVALID if there is none.
DataType TfliteDataType(int code);
// "float32"; "type 77" for an unknown code.
std::string TfliteTypeName(int code);

}  // namespace modellint
