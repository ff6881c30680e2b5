#pragma once

#include <cstdint>
#include <optional>

#include "base/file_window.h"
#include "formats/tensorflow/checkpoint/stored_checkpoint.h"

namespace modellint {

// The checksum of a V2 string or variant tensor, which covers its lengths in another form than the stored one.
// Nothing if the lengths do not fit its size, if an inner checksum is wrong, or if the window fails.
std::optional<uint32_t> StringChecksum(const StoredTensor& tensor, bool big_endian, FileWindow& window);

}  // namespace modellint
