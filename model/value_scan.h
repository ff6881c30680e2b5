#pragma once

#include <cstdint>
#include <string_view>

#include "model/dtype.h"

namespace modellint {

// How many of a run of floating-point values are not finite. A complex number counts if either part does.
struct ValueScan {
  int64_t values = 0;
  int64_t nans = 0;
  int64_t infinities = 0;
  int64_t first_nan = -1;  // Positions in the run.
  int64_t first_infinity = -1;
  bool has_finite_nonzero = false;

  bool all_finite() const { return nans == 0 && infinities == 0; }
  void Append(const ValueScan& next);
};

// Whether values of the type can be NaN.
bool CanBeNonFinite(DataType type);

// `bytes` are whole elements of a type that can be non-finite.
ValueScan ScanValues(DataType type, std::string_view bytes, bool big_endian = false);
// The same for any type, and it also extends `crc` by the bytes. Quicker than one after the other.
ValueScan ScanAndChecksum(DataType type, std::string_view bytes, bool big_endian, uint32_t& crc);

}  // namespace modellint
