#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "base/file.h"

namespace modellint {

// A real value is `scale * stored + offset`. The scales take turns, each for `stride` elements in a row.
struct Quantization {
  std::vector<double> scales{};
  std::vector<double> offsets{};  // As many.
  uint64_t stride = 1;

  bool operator==(const Quantization& other) const = default;
};

// How a tensor's values are stored, where that is not simply as its `content`. Valid as long as the model, if that was
// loaded with ModelOptions::opens_values.
struct TensorCoding {
  // Gives little-endian elements in row-major order. The last one stands for any that are missing. May be called from
  // any thread. An error is a clause of its own: "its shard is missing".
  std::function<Result<File>()> open{};
  std::shared_ptr<const Quantization> quantization{};
  std::optional<uint32_t> masked_crc{};  // Of those bytes, if the model records one.
  uint8_t packed_bits = 0;               // Of an element, if several share a byte; the first is lowest.
  bool is_sparse = false;                // Zeros are left out, so the places of the others are unknown.
};

}  // namespace modellint
