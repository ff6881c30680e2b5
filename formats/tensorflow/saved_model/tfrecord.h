#pragma once

#include <cstdint>

#include "base/file.h"
#include "base/result.h"

namespace modellint {

// Verifies an uncompressed TFRecord file and counts its records, stopping at `most`. A record is its length (8 bytes),
// that length's masked CRC32C (4), the data, and the data's masked CRC32C (4). An error is the end of a sentence that
// starts with the file.
Result<int64_t> CountRecords(const File& file, int64_t most);

}  // namespace modellint
