#include "base/fused_checksum.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <array>
#include <cstdlib>
#include <cstring>

#include "base/crc32c.h"

namespace modellint {

#ifdef __x86_64__

bool GainsByFusing() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("vpclmulqdq") && !__builtin_cpu_supports("avx512f");
}

// The multiplier folds the first half onto its last 128 bytes, which then have its checksum. The CRC instruction takes
// the second half, in four runs, since one step must wait for the last.
[[gnu::target("avx2,crc32,vpclmulqdq,pclmul")]] uint64_t ChecksumAndOrSums(const char* bytes, uint64_t mask,
                                                                           uint64_t addend, uint32_t& crc) {
  using Lanes = uint64_t __attribute__((vector_size(32)));
  constexpr size_t kHalf = kFusedBytes / 2;
  constexpr size_t kRuns = 4;
  constexpr size_t kRun = kHalf / kRuns;
  constexpr size_t kStride = kRuns * sizeof(Lanes);
  // x to the power of the stride's bits plus 31, and less 33: what moves the two words of a lane on by one stride.
  constexpr uint32_t kSeventhPower = 0x80000000U >> 7U;
  static const uint64_t early = Crc32cJoint(kStride + 3).Join(kSeventhPower, 0);
  static const uint64_t late = Crc32cJoint(kStride - 5).Join(kSeventhPower, 0);
  const auto factors = reinterpret_cast<__m256i>(Lanes{early, late, early, late});

  Lanes folded[kRuns] = {};
  std::array<uint64_t, kRuns> sums{};
  Lanes carries{};
  for (size_t at = 0; at < kRun; at += sizeof(Lanes)) {
#pragma GCC unroll 4
    for (size_t run = 0; run < kRuns; ++run) {
      const char* second = bytes + kHalf + run * kRun + at;
      Lanes of_first;
      Lanes of_second;
      std::memcpy(&of_first, bytes + kRuns * at + run * sizeof(Lanes), sizeof(Lanes));
      std::memcpy(&of_second, second, sizeof(Lanes));
      carries |= ((of_first & mask) + addend) | ((of_second & mask) + addend);
      const auto before = reinterpret_cast<__m256i>(folded[run]);
      folded[run] = of_first ^ reinterpret_cast<Lanes>(_mm256_clmulepi64_epi128(before, factors, 0x00) ^
                                                       _mm256_clmulepi64_epi128(before, factors, 0x11));
#pragma GCC unroll 4
      for (size_t i = 0; i < sizeof(Lanes); i += sizeof(uint64_t)) {
        uint64_t word = 0;
        std::memcpy(&word, second + i, sizeof(word));
        sums[run] = _mm_crc32_u64(sums[run], word);
      }
    }
  }
  uint64_t first_half = 0;
  for (const Lanes& lanes : folded) {
    for (int i = 0; i < 4; ++i) first_half = _mm_crc32_u64(first_half, lanes[i]);
  }

  // The parts' checksums start from 0, and lack the inversions of a whole one.
  static const Crc32cJoint by_half(kHalf);
  static const Crc32cJoint by_run(kRun);
  uint32_t state = by_half.Join(~crc, static_cast<uint32_t>(first_half));
  for (const uint64_t sum : sums) state = by_run.Join(state, static_cast<uint32_t>(sum));
  crc = ~state;
  return carries[0] | carries[1] | carries[2] | carries[3];
}

#else

bool GainsByFusing() { return false; }

uint64_t ChecksumAndOrSums(const char* /*bytes*/, uint64_t /*mask*/, uint64_t /*addend*/, uint32_t& /*crc*/) {
  std::abort();
}

#endif

}  // namespace modellint
