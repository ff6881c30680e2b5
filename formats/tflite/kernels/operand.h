#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "formats/tflite/tflite_file.h"
#include "model/shape_math.h"

namespace modellint::kernels {

using shapes::Dims;
using shapes::Product;
using shapes::RankOf;
using shapes::Values;
using shapes::ValuesText;

// The format's codes for tensor types.
// clang-format off
enum Type : int8_t {
  kUnknownType = -1,
  kFloat32, kFloat16, kInt32, kUint8, kInt64, kString, kBool, kInt16, kComplex64, kInt8, kFloat64, kComplex128, kUint64,
  kResource, kVariant, kUint32, kUint16, kInt4, kBfloat16,
};
// clang-format on

// kUnknownType for a code that is newer than the kernels.
inline Type TypeWithCode(int code) { return code >= 0 && code <= kBfloat16 ? static_cast<Type>(code) : kUnknownType; }
// 0 for a type whose elements have no fixed width.
int64_t BytesOf(Type type);

class Types {
 public:
  constexpr Types() = default;
  constexpr Types(Type type) : bits_(type == kUnknownType ? 0 : 1U << static_cast<unsigned>(type)) {}
  static constexpr Types All() { return Types(~0U); }

  constexpr Types With(Types other) const { return Types(bits_ | other.bits_); }
  constexpr bool Has(Type type) const { return (bits_ & Types(type).bits_) != 0; }
  // "float32, int8 or uint8".
  std::string ToString() const;

 private:
  constexpr explicit Types(uint32_t bits) : bits_(bits) {}

  uint32_t bits_ = 0;
};

constexpr Types operator|(Types a, Types b) { return a.With(b); }
constexpr Types operator|(Type a, Type b) { return Types(a).With(b); }

inline constexpr Types kBytes = kUint8 | kInt8;
inline constexpr Types kQuantized = kBytes | kInt16;
inline constexpr Types kIndices = kInt32 | kInt64;
inline constexpr Types kNumbers = kFloat32 | kQuantized | kIndices;
inline constexpr Types kAnyType = Types::All();

// A tensor while its subgraph is prepared and run.
struct Operand {
  const TfliteTensor* tensor = nullptr;  // Null for an input that is left out.
  int32_t index = -1;
  Type type = kUnknownType;  // Unknown after a fault too, which silences what follows from it.
  std::optional<Dims> dims{};
  FileRange data{};                // Of a constant.
  std::optional<Values> values{};  // Of a few integers that follow from constants and shapes.
  std::string resource{};          // The variable or table behind a handle; empty if unknown.
  bool is_unpacked = false;        // A constant after DEQUANTIZE or DENSIFY.
  bool has_free_batch = false;     // Its shape may follow from an input whose first size is free.
  bool has_free_size = false;      // Or from one with another free size.
  bool has_made_up_size = false;   // Its sizes follow from values that are not known, so only its rank counts.

  bool is_constant() const { return data.size > 0; }
  bool is_quantized() const { return tensor != nullptr && !tensor->scales.empty(); }
  size_t scale_count() const { return tensor != nullptr ? tensor->scales.size() : 0; }
  // Kernels see 0 for both unless there is exactly one scale.
  float scale() const { return scale_count() == 1 ? tensor->scales[0] : 0; }
  int64_t zero_point() const {
    return scale_count() == 1 && !tensor->zero_points.empty() ? static_cast<int32_t>(tensor->zero_points[0]) : 0;
  }
  // "'dense/kernel'", or "tensor 3" without a name.
  std::string Name() const;
};

// "float32".
std::string TypeText(Type type);

// Nothing for a large tensor, for a number beyond 32 bits, or if `as` is no integer type.
std::optional<Values> ReadIntegers(const File& file, const Operand& operand, Type as);

}  // namespace modellint::kernels
