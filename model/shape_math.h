#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

// The arithmetic on shapes that TensorFlow's kernels and TFLite's have in common.
namespace modellint::shapes {

// The sizes of a tensor of known rank.
using Dims = std::vector<int64_t>;
// The elements of a small integer or bool tensor, in row-major order.
using Values = std::vector<int64_t>;

inline constexpr int64_t kAnySize = -1;
inline constexpr int64_t kAnyValue = std::numeric_limits<int64_t>::min();
// Larger constants are not folded.
inline constexpr int64_t kMaxValues = 64;

// Arithmetic on sizes: kAnySize if an operand is, or on overflow.
int64_t AddSizes(int64_t a, int64_t b);
int64_t MultiplySizes(int64_t a, int64_t b);
int64_t Product(std::span<const int64_t> sizes);

inline int64_t RankOf(const Dims& dims) { return static_cast<int64_t>(dims.size()); }
Dims Joined(std::span<const int64_t> front, std::span<const int64_t> back);

// The position that a possibly negative axis means.
std::optional<size_t> AxisPosition(int64_t axis, int64_t rank);

// The shape that two broadcast to. Without one, `misfit` says why: "[2] and [3] do not broadcast, as ...".
std::optional<Dims> BroadcastDims(const Dims& a, const Dims& b, std::string& misfit);

// An operation on two known values; kAnyValue if it has no result.
using Fold = int64_t (*)(int64_t, int64_t);
int64_t FoldAdd(int64_t a, int64_t b);
int64_t FoldSubtract(int64_t a, int64_t b);
int64_t FoldMultiply(int64_t a, int64_t b);
// Both round down.
int64_t FoldDivide(int64_t a, int64_t b);
int64_t FoldModulo(int64_t a, int64_t b);
int64_t FoldMax(int64_t a, int64_t b);
int64_t FoldMin(int64_t a, int64_t b);
template <typename Compare>
int64_t FoldCompare(int64_t a, int64_t b) {
  return Compare()(a, b) ? 1 : 0;
}

// "[2, -1, ?]"
std::string ValuesText(std::span<const int64_t> values);

}  // namespace modellint::shapes
