#pragma once

#include <cstddef>
#include <cstdint>

// A checksum and a scan in one loop, for processors with 256-bit carry-less multiplication and no AVX-512, such as
// AMD's Zen 3. There ISA-L uses only the CRC instruction, and leaves the multiplier and the vector units idle.
namespace modellint {

inline constexpr size_t kFusedBytes = size_t{128} << 10U;

bool GainsByFusing();

// Extends `crc` by kFusedBytes, and gives the OR of `(word & mask) + addend` over their 64-bit words. Only where
// GainsByFusing.
uint64_t ChecksumAndOrSums(const char* bytes, uint64_t mask, uint64_t addend, uint32_t& crc);

}  // namespace modellint
