#pragma once

#include <cstdint>
#include <string_view>

#include "base/result.h"

namespace modellint {

// Bytes, from "512", "1.5 GB" or "200MiB". A fraction of a byte is dropped.
Result<int64_t> ParseSize(std::string_view text);

}  // namespace modellint
