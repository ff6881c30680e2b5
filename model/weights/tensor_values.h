#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/file_window.h"
#include "base/parallel.h"
#include "model/model.h"
#include "model/weights/decode.h"

namespace modellint {

// The values of one tensor, open for reading from any number of threads. They are a run of stored numbers, and then
// `repeats` times the element `filler`, which the file does not spell out.
struct TensorValues {
  // The error is a clause of its own.
  static Result<TensorValues> Open(const TensorEntry& tensor);

  bool are_numbers() const { return decoder.bits() > 0; }
  // How many numbers the bytes at `offset` in `file` hold.
  size_t NumbersIn(uint64_t offset, std::string_view bytes) const;
  // Without the quantization if `is_real` is false. `first` is the position of the first number.
  void Decode(uint64_t first, std::string_view bytes, std::span<double> numbers, bool is_real) const;
  std::vector<double> FillerNumbers(bool is_real) const;
  // Spells out repeats until `file` has this size.
  void ExtendTo(uint64_t size);

  File file;
  NumberDecoder decoder;
  std::shared_ptr<const Quantization> quantization{};
  uint64_t stored = 0;
  uint64_t repeats = 0;
  std::string filler{};
};

// What fits the processor's first cache once it is decoded.
inline constexpr uint64_t kBytesPerBlock = uint64_t{16} << 10U;

// Splits `size` bytes among the free threads, and joins with `Sum::Append` what `sum_up` makes of each range.
template <typename Sum>
Result<Sum> SumUpRanges(uint64_t size, const std::function<Result<Sum>(FileRange)>& sum_up) {
  // Few enough that the sums of a huge tensor take no memory to speak of.
  constexpr uint64_t kMostTasks = 1024;
  const uint64_t step = (size / kBytesPerTask / kMostTasks + 1) * kBytesPerTask;
  std::vector<Result<Sum>> parts((size + step - 1) / step, Sum());
  ParallelFor(parts.size(), [&](size_t i) { parts[i] = sum_up({i * step, std::min(step, size - i * step)}); });
  Sum whole;
  for (const Result<Sum>& part : parts) {
    if (!part) return part.error();
    whole.Append(*part);
  }
  return whole;
}

Result<bool> HaveSameBytes(const File& one, const File& other);

// The model's tensors in order, enough at a time to keep all threads busy.
void ForEachTensorBatch(const Model& model, TensorChoice choice,
                        const std::function<void(std::span<const TensorEntry>)>& visit);

}  // namespace modellint
