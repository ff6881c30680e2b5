#include "base/crc32c.h"

#include <algorithm>
#include <cstddef>

#include <isa-l/crc.h>

namespace modellint {
namespace {

// The product of two polynomials modulo CRC32C's. Bits are reflected: the highest stands for 1.
uint32_t MultiplyCrcPolynomials(uint32_t left, uint32_t right) {
  constexpr uint32_t kPolynomial = 0x82F63B78U;
  uint32_t product = 0;
  // Masks in place of branches, which could not be predicted.
  for (; left != 0; left <<= 1U) {
    product ^= right & -(left >> 31U);
    right = (right >> 1U) ^ (kPolynomial & -(right & 1U));
  }
  return product;
}

}  // namespace

uint32_t ExtendCrc32c(uint32_t crc, std::string_view bytes) {
  // ISA-L takes the length as an int, and a pointer that is not const although it only reads.
  constexpr size_t kMostPerCall = size_t{1} << 30U;
  while (!bytes.empty()) {
    const size_t count = std::min(bytes.size(), kMostPerCall);
    auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
    crc = ~crc32_iscsi(data, static_cast<int>(count), ~crc);
    bytes.remove_prefix(count);
  }
  return crc;
}

// Appending n bytes multiplies a checksum by x to the power of 8n, which is built up by squaring.
Crc32cJoint::Crc32cJoint(uint64_t second_size) {
  for (uint32_t power = factor_ >> 8U; second_size != 0; second_size >>= 1U) {
    if ((second_size & 1U) != 0) factor_ = MultiplyCrcPolynomials(factor_, power);
    power = MultiplyCrcPolynomials(power, power);
  }
}

uint32_t Crc32cJoint::Join(uint32_t first, uint32_t second) const {
  return MultiplyCrcPolynomials(first, factor_) ^ second;
}

}  // namespace modellint
