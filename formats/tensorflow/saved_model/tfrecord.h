#pragma once

#include <cstdint>
#include <vector>

#include "base/file.h"
#include "base/result.h"

namespace modellint {

// Verifies an uncompressed TFRecord file and gives the data of its records, stopping at `most`. A record is its length
// (8 bytes), that length's masked CRC32C (4), the data, and the data's masked CRC32C (4). As for TensorFlow, the file
// ends where no whole header is left. An error is the end of a sentence that starts with the file.
Result<std::vector<FileRange>> ListRecords(const File& file, int64_t most);

}  // namespace modellint
