#pragma once

#include <cstddef>
#include <cstdint>

// Past any of these, input is refused with a message that names the limit. docs/limits.md lists them.
namespace modellint {

// Protobuf's own limit, and so TensorFlow's.
inline constexpr uint64_t kMaxMessageBytes = (uint64_t{1} << 31U) - 1;
// Where TensorFlow's binary parser stops too.
inline constexpr int kMaxMessageDepth = 100;
// TensorFlow's own limit.
inline constexpr int64_t kMaxRank = 254;
inline constexpr size_t kMaxPatternBytes = 16384;
// See PatternBudget.
inline constexpr int64_t kMaxPatternCost = 3'000'000;

}  // namespace modellint
