#pragma once

#include <cstdint>
#include <string_view>

#include "base/file.h"

namespace modellint {

// The bytes of a tensor: in memory, or a range of a file.
struct TensorContent {
  uint64_t size = 0;
  std::string_view bytes{};    // If `file` is null.
  const File* file = nullptr;  // Otherwise the content starts at `offset` in it.
  uint64_t offset = 0;
};

}  // namespace modellint
