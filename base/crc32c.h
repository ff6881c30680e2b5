#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

namespace modellint {

// The checksum of the bytes that gave `crc`, followed by `bytes`. That of no bytes is 0.
uint32_t ExtendCrc32c(uint32_t crc, std::string_view bytes);
inline uint32_t Crc32c(std::string_view bytes) { return ExtendCrc32c(0, bytes); }

// Gives the checksum of two runs of bytes in a row, from that of each. Lets threads share one large run.
class Crc32cJoint {
 public:
  explicit Crc32cJoint(uint64_t second_size);
  uint32_t Join(uint32_t first, uint32_t second) const;

 private:
  uint32_t factor_ = 0x80000000U;
};

inline uint32_t CombineCrc32c(uint32_t first, uint32_t second, uint64_t second_size) {
  return Crc32cJoint(second_size).Join(first, second);
}

// The form in which TensorFlow's files store a checksum.
constexpr uint32_t MaskCrc32c(uint32_t crc) { return std::rotr(crc, 15) + 0xA282EAD8U; }

}  // namespace modellint
