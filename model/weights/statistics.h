#pragma once

#include <optional>

#include "base/result.h"
#include "model/tensor_entry.h"
#include "model/weights/sums.h"

// These read on all free threads, and check a checksum that the tensor has. An error is a clause of its own.
namespace modellint {

// Of the numbers as they are stored. What needs a finite value is 0 without one.
struct ValueStatistics {
  ValueRange range{};
  double deviation = 0;   // Of the population, as NumPy's `std`.
  Histogram histogram{};  // Values that are all the same are in the middle, as with NumPy.
};

// Nothing if the values are no numbers.
Result<std::optional<ValueStatistics>> StatisticsOf(const TensorEntry& tensor);

// Of the numbers that a quantized tensor stands for, or those of any other.
Result<ValueRange> RealRangeOf(const TensorEntry& tensor);

}  // namespace modellint
