#include "model/weights/statistics.h"

#include <cmath>
#include <vector>

#include "base/crc32c.h"
#include "model/weights/tensor_values.h"

namespace modellint {
namespace {

// Hands the numbers in one range of the file to `counter`, and their bytes to `use_bytes`.
template <typename Counter, typename UseBytes>
Status CountNumbers(const TensorValues& values, FileRange range, bool is_real, Counter& counter, UseBytes use_bytes) {
  FileWindow window(values.file, range.offset + range.size);
  std::vector<float> floats;
  std::vector<double> doubles;
  for (uint64_t at = range.offset; at < range.offset + range.size; at += kBytesPerBlock) {
    const std::string_view bytes = window.At(at, std::min(kBytesPerBlock, range.offset + range.size - at));
    if (window.error()) return *window.error();
    use_bytes(bytes);
    const size_t count = values.NumbersIn(at, bytes);
    if (!values.decoder.fits_float() || (is_real && values.quantization)) {
      doubles.resize(count);
      values.Decode(at * 8 / static_cast<uint64_t>(values.decoder.bits()), bytes, doubles, is_real);
      for (const double number : doubles) counter.Add(number, 1);
    } else if (values.decoder.is_float32()) {
      counter.Add({reinterpret_cast<const float*>(bytes.data()), count});  // The window's buffer is aligned.
    } else {
      floats.resize(count);
      values.decoder.Decode(bytes, floats);
      counter.Add(floats);
    }
  }
  return {};
}

struct CheckedRange {
  ValueRange range{};
  uint64_t bytes = 0;
  uint32_t crc = 0;

  void Append(const CheckedRange& next) {
    range.Append(next.range);
    crc = bytes == 0 ? next.crc : CombineCrc32c(crc, next.crc, next.bytes);
    bytes += next.bytes;
  }
};

Result<ValueRange> RangeOfValues(const TensorValues& values, std::optional<uint32_t> masked_crc, bool is_real) {
  auto whole = SumUpRanges<CheckedRange>(values.file.size(), [&](FileRange range) -> Result<CheckedRange> {
    CheckedRange part{.bytes = range.size};
    const Status read = CountNumbers(values, range, is_real, part.range, [&](std::string_view bytes) {
      if (masked_crc) part.crc = ExtendCrc32c(part.crc, bytes);
    });
    if (!read) return read.error();
    return part;
  });
  if (!whole) return whole.error();
  if (masked_crc && MaskCrc32c(whole->crc) != *masked_crc) return Fail("it fails its checksum");
  for (const double number : values.FillerNumbers(is_real)) whole->range.Add(number, values.repeats);
  return whole->range;
}

Result<ValueSpread> SpreadOfValues(const TensorValues& values, const ValueRange& known) {
  auto whole = SumUpRanges<ValueSpread>(values.file.size(), [&](FileRange range) -> Result<ValueSpread> {
    SpreadCounter counter(known);
    const Status read = CountNumbers(values, range, /*is_real=*/false, counter, [](std::string_view) {});
    if (!read) return read.error();
    return counter.Finish();
  });
  SpreadCounter counter(known);
  for (const double number : values.FillerNumbers(/*is_real=*/false)) counter.Add(number, values.repeats);
  if (whole) whole->Append(counter.Finish());
  return whole;
}

bool HoldsNumbers(const TensorEntry& tensor) {
  return NumberDecoder(tensor.dtype, tensor.coding.packed_bits).bits() > 0;
}

}  // namespace

Result<std::optional<ValueStatistics>> StatisticsOf(const TensorEntry& tensor) {
  if (!HoldsNumbers(tensor)) return std::optional<ValueStatistics>();
  const Result<TensorValues> values = TensorValues::Open(tensor);
  if (!values) return values.error();
  const Result<ValueRange> range = RangeOfValues(*values, tensor.coding.masked_crc, /*is_real=*/false);
  if (!range) return range.error();
  ValueStatistics statistics{.range = *range};
  if (range->min >= range->max) {
    statistics.histogram[kHistogramBins / 2] = range->finite;
    return std::optional(statistics);
  }
  const Result<ValueSpread> spread = SpreadOfValues(*values, *range);
  if (!spread) return spread.error();
  statistics.deviation = static_cast<double>(std::sqrt(spread->squares / static_cast<long double>(range->finite)));
  statistics.histogram = spread->histogram;
  return std::optional(statistics);
}

Result<ValueRange> RealRangeOf(const TensorEntry& tensor) {
  if (!HoldsNumbers(tensor)) return Fail("its type, {}, is not decoded", TypeName(tensor.dtype));
  const Result<TensorValues> values = TensorValues::Open(tensor);
  if (!values) return values.error();
  return RangeOfValues(*values, tensor.coding.masked_crc, /*is_real=*/true);
}

}  // namespace modellint
