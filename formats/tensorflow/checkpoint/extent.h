#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "proto/tensor.pb.h"

// How checkpoints and savers spell a slice of a tensor.
namespace modellint {

// A slice's range in one dimension, as a file gives it: it may be out of bounds.
struct Extent {
  static constexpr int64_t kWhole = -1;

  int64_t start = 0;
  int64_t length = kWhole;

  bool whole() const { return start == 0 && length == kWhole; }
  int64_t LengthIn(int64_t dimension) const { return whole() ? dimension : length; }
  bool FitsIn(int64_t dimension) const {
    return dimension >= 0 && (whole() || (start >= 0 && length > 0 && start <= dimension - length));
  }
};

std::vector<Extent> ExtentsOf(const tensorflow::TensorSliceProto& slice);
// The shape of a slice; nothing if it has another rank than the tensor or does not fit in it.
std::optional<std::vector<int64_t>> SliceDims(std::span<const int64_t> full_dims, std::span<const Extent> extents);
// In Python's notation: "[2:4, :]".
std::string SliceText(std::span<const Extent> extents);

// A slice's key in a table is its tensor's prefix, then its own suffix.
std::string SliceKeyPrefix(std::string_view tensor_name);
std::string SliceKeySuffix(std::span<const Extent> extents);
inline bool IsSliceKey(std::string_view key) { return !key.empty() && key.front() == '\0'; }
// The tensor's name in a slice key; any other key as it is.
std::string TensorNameInKey(std::string_view key);

// A non-empty `shape_and_slices` string of a save or restore op, such as "6 4 2,2:-". Only the syntax is checked.
struct SliceSpec {
  std::vector<int64_t> full_dims;
  std::vector<Extent> extents;
};
Result<SliceSpec> ParseSliceSpec(std::string_view text);

}  // namespace modellint
