#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

// The two passes over a tensor's numbers. Each short run is summed in doubles, and the runs in long doubles, so that
// neither a billion values nor the largest doubles cost precision.
namespace modellint {

inline constexpr size_t kHistogramBins = 32;
using Histogram = std::array<uint64_t, kHistogramBins>;

struct ValueRange {
  uint64_t finite = 0;
  uint64_t zeros = 0;
  uint64_t nans = 0;
  uint64_t infinities = 0;
  // These three are of the finite values.
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
  long double sum = 0;

  void Add(double value, uint64_t times);
  void Add(std::span<const float> values);
  void Append(const ValueRange& next);
  double Mean() const { return min == max ? min : static_cast<double>(sum / static_cast<long double>(finite)); }
};

// Of the finite values.
struct ValueSpread {
  long double squares = 0;  // Of their distances from the mean.
  Histogram histogram{};    // Bins of one width, from the least to the greatest.

  void Append(const ValueSpread& next);
};

class SpreadCounter {
 public:
  // `range` is that of all the values, and its ends differ.
  explicit SpreadCounter(const ValueRange& range) : range_(range), mean_(range.Mean()) {}

  void Add(double value, uint64_t times);
  // Fewer than 2^32 values in all.
  void Add(std::span<const float> values);
  ValueSpread Finish();

 private:
  const ValueRange& range_;
  double mean_;
  ValueSpread spread_;
  std::vector<uint32_t> pairs_;  // Counts two values' bins at once, which halves the slowest step.
};

}  // namespace modellint
