#include "model/weights/sums.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace modellint {
namespace {

using FourFloats = float __attribute__((vector_size(16)));
using FourInts = int32_t __attribute__((vector_size(16)));
using FourDoubles = double __attribute__((vector_size(32)));

constexpr size_t kFloatsPerStep = 16;
constexpr size_t kFloatsPerRun = 2048;
// The greatest value falls one past the last bin.
constexpr int32_t kBinSlots = kHistogramBins + 1;

// `values` is a whole number of steps. The sum is not finite if one of them is not.
[[gnu::always_inline]] inline ValueRange RangeOfRun(std::span<const float> values) {
  FourFloats least[2] = {FourFloats{} + values[0], FourFloats{} + values[0]};
  FourFloats most[2] = {least[0], least[0]};
  FourInts zeros{};
  FourDoubles sums[4] = {};
  for (size_t at = 0; at < values.size(); at += kFloatsPerStep) {
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i) {
      FourFloats four;
      std::memcpy(&four, &values[at + 4 * i], sizeof(four));
      least[i % 2] = least[i % 2] < four ? least[i % 2] : four;
      most[i % 2] = most[i % 2] > four ? most[i % 2] : four;
      zeros -= four == 0;
      sums[i] += FourDoubles{four[0], four[1], four[2], four[3]};
    }
  }
  ValueRange range{.finite = values.size()};
  for (int lane = 0; lane < 4; ++lane) {
    range.zeros += static_cast<uint64_t>(zeros[lane]);
    range.min = std::min<double>({range.min, least[0][lane], least[1][lane]});
    range.max = std::max<double>({range.max, most[0][lane], most[1][lane]});
    range.sum += sums[0][lane] + sums[1][lane] + sums[2][lane] + sums[3][lane];
  }
  return range;
}

struct Binning {
  double mean;
  double min;
  double max;
};

// Gives the sum of squares. A value outside the range, as from a file that has just changed, lands in an outer bin.
[[gnu::always_inline]] inline double SpreadOfRun(std::span<const float> values, Binning binning, uint32_t* pairs) {
  // A little too large, so that a value on a border goes to the upper bin in spite of rounding.
  const double scale = kHistogramBins / (binning.max - binning.min) * (1 + 0x1p-50);
  std::array<int32_t, kFloatsPerRun / 2> slots;
  FourDoubles squares[4] = {};
  for (size_t at = 0; at < values.size(); at += kFloatsPerStep) {
    FourInts bins[4];
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i) {
      const float* next = &values[at + 4 * i];
      const FourDoubles four = {next[0], next[1], next[2], next[3]};
      const FourDoubles distance = four - binning.mean;
      squares[i] += distance * distance;
      bins[i] = __builtin_convertvector((four - binning.min) * scale, FourInts);
      bins[i] = bins[i] > 0 ? bins[i] : 0;
      bins[i] = bins[i] < kBinSlots - 1 ? bins[i] : kBinSlots - 1;
    }
    const FourInts joined[2] = {bins[0] * kBinSlots + bins[1], bins[2] * kBinSlots + bins[3]};
    std::memcpy(&slots[at / 2], joined, sizeof(joined));
  }
#pragma GCC unroll 8
  for (size_t i = 0; i < values.size() / 2; ++i) ++pairs[slots[i]];
  const FourDoubles all = squares[0] + squares[1] + squares[2] + squares[3];
  return all[0] + all[1] + all[2] + all[3];
}

#ifdef __x86_64__
[[gnu::target("avx2")]] ValueRange RangeOfRunAvx2(std::span<const float> values) { return RangeOfRun(values); }

[[gnu::target("avx2")]] double SpreadOfRunAvx2(std::span<const float> values, Binning binning, uint32_t* pairs) {
  return SpreadOfRun(values, binning, pairs);
}
#endif

ValueRange QuickRangeOfRun(std::span<const float> values) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return RangeOfRunAvx2(values);
#endif
  return RangeOfRun(values);
}

double QuickSpreadOfRun(std::span<const float> values, Binning binning, uint32_t* pairs) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return SpreadOfRunAvx2(values, binning, pairs);
#endif
  return SpreadOfRun(values, binning, pairs);
}

// Takes whole steps from the front of `values`, which has at least one.
std::span<const float> TakeRun(std::span<const float>& values) {
  const std::span<const float> run = values.first(std::min(kFloatsPerRun, values.size() & ~(kFloatsPerStep - 1)));
  values = values.subspan(run.size());
  return run;
}

}  // namespace

void ValueRange::Add(double value, uint64_t times) {
  if (!std::isfinite(value)) {
    (std::isnan(value) ? nans : infinities) += times;
    return;
  }
  finite += times;
  if (value == 0) zeros += times;
  min = std::min(min, value);
  max = std::max(max, value);
  sum += static_cast<long double>(value) * times;
}

void ValueRange::Add(std::span<const float> values) {
  while (values.size() >= kFloatsPerStep) {
    const std::span<const float> run = TakeRun(values);
    if (const ValueRange range = QuickRangeOfRun(run); std::isfinite(range.sum)) {
      Append(range);
    } else {
      for (const float value : run) Add(value, 1);
    }
  }
  for (const float value : values) Add(value, 1);
}

void ValueRange::Append(const ValueRange& next) {
  finite += next.finite;
  zeros += next.zeros;
  nans += next.nans;
  infinities += next.infinities;
  min = std::min(min, next.min);
  max = std::max(max, next.max);
  sum += next.sum;
}

void ValueSpread::Append(const ValueSpread& next) {
  squares += next.squares;
  for (size_t bin = 0; bin < kHistogramBins; ++bin) histogram[bin] += next.histogram[bin];
}

void SpreadCounter::Add(double value, uint64_t times) {
  if (!std::isfinite(value)) return;
  const long double wide = value;
  spread_.squares += (wide - mean_) * (wide - mean_) * times;
  const auto bin =
      static_cast<double>((wide - range_.min) * kHistogramBins / (static_cast<long double>(range_.max) - range_.min));
  spread_.histogram[static_cast<size_t>(std::clamp<double>(bin, 0, kHistogramBins - 1))] += times;
}

void SpreadCounter::Add(std::span<const float> values) {
  // Fewer values do not pay for clearing the table of pairs.
  constexpr size_t kFewestForPairs = 256;
  if (range_.nans + range_.infinities == 0 && values.size() >= kFewestForPairs) {
    pairs_.resize(size_t{kBinSlots} * kBinSlots);
    while (values.size() >= kFloatsPerStep)
      spread_.squares += QuickSpreadOfRun(TakeRun(values), {mean_, range_.min, range_.max}, pairs_.data());
  }
  for (const float value : values) Add(value, 1);
}

ValueSpread SpreadCounter::Finish() {
  for (size_t slot = 0; slot < pairs_.size(); ++slot) {
    for (const size_t bin : {slot / kBinSlots, slot % kBinSlots})
      spread_.histogram[std::min(bin, kHistogramBins - 1)] += pairs_[slot];
  }
  return spread_;
}

}  // namespace modellint
