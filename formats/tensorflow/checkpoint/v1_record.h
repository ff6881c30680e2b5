#pragma once

#include <cstdint>
#include <string_view>

#include "base/file.h"
#include "base/result.h"
#include "model/dtype.h"
#include "model/value_scan.h"

namespace modellint {

// What the record of one slice in a V1 checkpoint holds.
struct V1Record {
  bool parses = true;
  int64_t numbers = 0;  // Strings too. A complex value is two.
  int64_t string_bytes = 0;
  ValueScan scan{};
};

V1Record ReadV1Record(DataType dtype, std::string_view bytes);
// The same for a long one, of whose numbers only a few are held at a time. Fails only on a read error.
Result<V1Record> ReadV1Record(DataType dtype, const File& bytes);

}  // namespace modellint
