#include "model/weights/sums.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace modellint {
namespace {

constexpr size_t kFloatsPerStep = 32;
constexpr size_t kFloatsPerRun = 2048;
// Of a bin's number in the table of pairs. The greatest value falls one past the last bin.
constexpr int kBitsPerBin = 6;
constexpr int32_t kPairSlots = 1 << (2 * kBitsPerBin);

// A register of `kBytes`, and half of one for what converts to and from its doubles.
template <size_t kBytes>
struct Lanes {
  static constexpr size_t kDoubles = kBytes / sizeof(double);
  using Floats [[gnu::vector_size(kBytes)]] = float;
  using Ints [[gnu::vector_size(kBytes)]] = int32_t;
  using Doubles [[gnu::vector_size(kBytes)]] = double;
  using HalfInts [[gnu::vector_size(kBytes / 2)]] = int32_t;
};

// GCC makes one instruction of this, but not of __builtin_convertvector.
template <typename Doubles>
[[gnu::always_inline]] inline void WidenFloats(const float* values, Doubles& wide) {
  constexpr size_t kLanes = sizeof(wide) / sizeof(double);
  if constexpr (kLanes == 2) {
    wide = Doubles{values[0], values[1]};
  } else if constexpr (kLanes == 4) {
    wide = Doubles{values[0], values[1], values[2], values[3]};
  } else {
    wide = Doubles{values[0], values[1], values[2], values[3], values[4], values[5], values[6], values[7]};
  }
}

// `values` is a whole number of steps. The sum is not finite if one of them is not.
template <typename L>
[[gnu::always_inline]] inline ValueRange RangeOfRun(std::span<const float> values) {
  typename L::Floats least[2] = {typename L::Floats{} + values[0], typename L::Floats{} + values[0]};
  typename L::Floats most[2] = {least[0], least[0]};
  typename L::Ints zeros{};
  typename L::Doubles sums[4] = {};
  for (size_t at = 0; at < values.size(); at += 4 * L::kDoubles) {
#pragma GCC unroll 2
    for (size_t i = 0; i < 2; ++i) {
      typename L::Floats next;
      std::memcpy(&next, &values[at + 2 * L::kDoubles * i], sizeof(next));
      least[i] = least[i] < next ? least[i] : next;
      most[i] = most[i] > next ? most[i] : next;
      zeros = next == 0 ? zeros + 1 : zeros;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i) {
      typename L::Doubles wide{};
      WidenFloats(&values[at + L::kDoubles * i], wide);
      sums[i] += wide;
    }
  }
  ValueRange range{.finite = values.size()};
  const typename L::Floats all_least = least[0] < least[1] ? least[0] : least[1];
  const typename L::Floats all_most = most[0] > most[1] ? most[0] : most[1];
  const typename L::Doubles all_sums = sums[0] + sums[1] + sums[2] + sums[3];
  double sum = 0;
  for (size_t lane = 0; lane < 2 * L::kDoubles; ++lane) {
    range.zeros += static_cast<uint64_t>(zeros[lane]);
    range.min = std::min<double>(range.min, all_least[lane]);
    range.max = std::max<double>(range.max, all_most[lane]);
    if (lane < L::kDoubles) sum += all_sums[lane];
  }
  range.sum = sum;
  return range;
}

// A value's bin is `(value - mean) * scale + bin_of_mean`, rounded down.
struct Binning {
  double mean;
  double scale;
  double bin_of_mean;
};

// Gives the sum of squares. A value outside the range, as from a file that has just changed, stays within `pairs`.
template <typename L>
[[gnu::always_inline]] inline double SpreadOfRun(std::span<const float> values, Binning binning, uint32_t* pairs) {
  std::array<int32_t, kFloatsPerRun / 2> slots;
  typename L::Doubles squares[4] = {};
  for (size_t at = 0; at < values.size(); at += 4 * L::kDoubles) {
    typename L::HalfInts bins[4];
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i) {
      typename L::Doubles distance{};
      WidenFloats(&values[at + L::kDoubles * i], distance);
      distance -= binning.mean;
      squares[i] += distance * distance;
      bins[i] = __builtin_convertvector(distance * binning.scale + binning.bin_of_mean, typename L::HalfInts);
    }
#pragma GCC unroll 2
    for (size_t i = 0; i < 2; ++i) {
      const typename L::HalfInts joined = (bins[2 * i] << kBitsPerBin | bins[2 * i + 1]) & (kPairSlots - 1);
      std::memcpy(&slots[at / 2 + L::kDoubles * i], &joined, sizeof(joined));
    }
  }
  const size_t count = values.size() / 2;
#pragma GCC unroll 8
  for (size_t i = 0; i < count; ++i) ++pairs[slots[i]];
  const typename L::Doubles all = squares[0] + squares[1] + squares[2] + squares[3];
  double sum = 0;
  for (size_t lane = 0; lane < L::kDoubles; ++lane) sum += all[lane];
  return sum;
}

#ifdef __x86_64__
template <typename Work>
[[gnu::target("avx512f,avx512vl,avx512dq")]] auto WithAvx512(Work work) {
  return work(Lanes<64>());
}

template <typename Work>
[[gnu::target("avx2,fma")]] auto WithAvx2(Work work) {
  return work(Lanes<32>());
}
#endif

// `work` must be inlined, to be compiled for each kind of processor.
template <typename Work>
auto WithWidestLanes(Work work) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq")) return WithAvx512(work);
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return WithAvx2(work);
#endif
  return work(Lanes<16>());
}

ValueRange QuickRangeOfRun(std::span<const float> values) {
  return WithWidestLanes([&](auto lanes)
                             __attribute__((always_inline)) { return RangeOfRun<decltype(lanes)>(values); });
}

double QuickSpreadOfRun(std::span<const float> values, Binning binning, uint32_t* pairs) {
  return WithWidestLanes([&](auto lanes) __attribute__((always_inline)) {
    return SpreadOfRun<decltype(lanes)>(values, binning, pairs);
  });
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
  constexpr size_t kFewestForPairs = 1024;
  if (range_.nans + range_.infinities == 0 && values.size() >= kFewestForPairs) {
    pairs_.resize(kPairSlots);
    const double scale = kHistogramBins / (range_.max - range_.min);
    // A little too large, so that a value on a border goes to the upper bin in spite of rounding.
    const Binning binning{mean_, scale, (mean_ - range_.min) * scale + 0x1p-44};
    while (values.size() >= kFloatsPerStep)
      spread_.squares += QuickSpreadOfRun(TakeRun(values), binning, pairs_.data());
  }
  for (const float value : values) Add(value, 1);
}

ValueSpread SpreadCounter::Finish() {
  for (size_t slot = 0; slot < pairs_.size(); ++slot) {
    if (pairs_[slot] == 0) continue;
    for (const size_t bin : {slot >> kBitsPerBin, slot % (1 << kBitsPerBin)})
      spread_.histogram[std::min(bin, kHistogramBins - 1)] += pairs_[slot];
  }
  return spread_;
}

}  // namespace modellint
