#include "model/shape_math.h"

#include <algorithm>

#include <fmt/core.h>

#include "model/shape.h"

namespace modellint::shapes {

int64_t AddSizes(int64_t a, int64_t b) {
  int64_t sum = 0;
  return a < 0 || b < 0 || __builtin_add_overflow(a, b, &sum) ? kAnySize : sum;
}

int64_t MultiplySizes(int64_t a, int64_t b) {
  if (a == 0 || b == 0) return 0;
  int64_t product = 0;
  return a < 0 || b < 0 || __builtin_mul_overflow(a, b, &product) ? kAnySize : product;
}

int64_t Product(std::span<const int64_t> sizes) {
  int64_t product = 1;
  for (const int64_t size : sizes) product = MultiplySizes(product, size);
  return product;
}

Dims Joined(std::span<const int64_t> front, std::span<const int64_t> back) {
  Dims dims(front.begin(), front.end());
  dims.insert(dims.end(), back.begin(), back.end());
  return dims;
}

std::optional<size_t> AxisPosition(int64_t axis, int64_t rank) {
  if (axis < -rank || axis >= rank) return std::nullopt;
  return static_cast<size_t>(axis < 0 ? axis + rank : axis);
}

std::optional<Dims> BroadcastDims(const Dims& a, const Dims& b, std::string& misfit) {
  const Dims& shorter = a.size() < b.size() ? a : b;
  Dims dims = a.size() < b.size() ? b : a;
  const size_t offset = dims.size() - shorter.size();
  for (size_t i = 0; i < shorter.size(); ++i) {
    int64_t& size = dims[offset + i];
    const int64_t other = shorter[i];
    if (size == other || other == 1) continue;
    if (size == 1) {
      size = other;
    } else if (size == kAnySize || other == kAnySize) {
      size = std::max(size, other) > 1 ? std::max(size, other) : kAnySize;
    } else {
      misfit = fmt::format("{} and {} do not broadcast, as the sizes {} and {} differ and neither is 1",
                           Shape(a).ToString(), Shape(b).ToString(), std::min(size, other), std::max(size, other));
      return std::nullopt;
    }
  }
  return dims;
}

int64_t FoldAdd(int64_t a, int64_t b) { return __builtin_add_overflow(a, b, &a) ? kAnyValue : a; }
int64_t FoldSubtract(int64_t a, int64_t b) { return __builtin_sub_overflow(a, b, &a) ? kAnyValue : a; }
int64_t FoldMultiply(int64_t a, int64_t b) { return __builtin_mul_overflow(a, b, &a) ? kAnyValue : a; }
int64_t FoldDivide(int64_t a, int64_t b) {
  return b == 0 ? kAnyValue : a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}
int64_t FoldModulo(int64_t a, int64_t b) {
  return b == 0 ? kAnyValue : a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0);
}
int64_t FoldMax(int64_t a, int64_t b) { return std::max(a, b); }
int64_t FoldMin(int64_t a, int64_t b) { return std::min(a, b); }

std::string ValuesText(std::span<const int64_t> values) {
  std::string text = "[";
  for (const int64_t value : values.first(std::min<size_t>(values.size(), kMaxValues))) {
    if (text.size() > 1) text += ", ";
    text += value == kAnyValue ? "?" : std::to_string(value);
  }
  return text + (values.size() > kMaxValues ? ", ...]" : "]");
}

}  // namespace modellint::shapes
