#include "base/farmhash.h"

#include <bit>
#include <cstddef>
#include <cstring>
#include <utility>

namespace modellint {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr uint64_t kFarm0 = 0xC3A5C85C97CB3127;
constexpr uint64_t kFarm1 = 0xB492B66FBE98F273;
constexpr uint64_t kFarm2 = 0x9AE16A3B2F90404F;
constexpr size_t kFarmBlockBytes = 64;

template <typename ShellWord = uint64_t>
uint64_t FarmWord(std::string_view bytes, size_t offset) {
  ShellWord word = 0;
  std::memcpy(&word, bytes.data() + offset, sizeof word);
  return word;
}

uint64_t FarmShiftMix(uint64_t value) { return value ^ (value >> 47U); }

uint64_t FarmJoin(uint64_t first, uint64_t second, uint64_t factor) {
  return FarmShiftMix((second ^ FarmShiftMix((first ^ second) * factor)) * factor) * factor;
}

uint64_t FarmOfUpTo16(std::string_view bytes) {
  const size_t size = bytes.size();
  const uint64_t factor = kFarm2 + size * 2;
  if (size >= 8) {
    const uint64_t head = FarmWord(bytes, 0) + kFarm2;
    const uint64_t tail = FarmWord(bytes, size - 8);
    return FarmJoin(std::rotr(tail, 37) * factor + head, (std::rotr(head, 25) + tail) * factor, factor);
  }
  if (size >= 4) {
    return FarmJoin(size + (FarmWord<uint32_t>(bytes, 0) << 3U), FarmWord<uint32_t>(bytes, size - 4), factor);
  }
  if (size == 0) return kFarm2;
  const uint64_t front = FarmWord<uint8_t>(bytes, 0) + (FarmWord<uint8_t>(bytes, size / 2) << 8U);
  const uint64_t back = size + (FarmWord<uint8_t>(bytes, size - 1) << 2U);
  return FarmShiftMix((front * kFarm2) ^ (back * kFarm0)) * kFarm2;
}

uint64_t FarmOfUpTo64(std::string_view bytes) {
  const size_t size = bytes.size();
  const uint64_t factor = kFarm2 + size * 2;
  const uint64_t a = FarmWord(bytes, 0) * (size <= 32 ? kFarm1 : kFarm2);
  const uint64_t b = FarmWord(bytes, 8);
  const uint64_t c = FarmWord(bytes, size - 8) * factor;
  const uint64_t y = std::rotr(a + b, 43) + std::rotr(c, 30) + FarmWord(bytes, size - 16) * kFarm2;
  const uint64_t z = FarmJoin(y, a + std::rotr(b + kFarm2, 18) + c, factor);
  if (size <= 32) return z;
  const uint64_t e = FarmWord(bytes, 16) * factor;
  const uint64_t f = FarmWord(bytes, 24);
  const uint64_t g = (y + FarmWord(bytes, size - 32)) * factor;
  const uint64_t h = (z + FarmWord(bytes, size - 24)) * factor;
  return FarmJoin(std::rotr(e + f, 43) + std::rotr(g, 30) + h, e + std::rotr(f + a, 18) + g, factor);
}

struct FarmState {
  using Pair = std::pair<uint64_t, uint64_t>;

  static Pair MixHalf(std::string_view half, uint64_t first, uint64_t second) {
    const uint64_t start = first + FarmWord(half, 0);
    const uint64_t sum = start + FarmWord(half, 8) + FarmWord(half, 16);
    const uint64_t last = FarmWord(half, 24);
    return {sum + last, std::rotr(second + start + last, 21) + std::rotr(sum, 44) + start};
  }

  void Mix(std::string_view block, uint64_t factor, uint64_t weight) {
    x = std::rotr(x + y + v.first + FarmWord(block, 8), 37) * factor ^ (w.second * weight);
    y = std::rotr(y + v.second + FarmWord(block, 48), 42) * factor + v.first * weight + FarmWord(block, 40);
    z = std::rotr(z + w.first, 33) * factor;
    v = MixHalf(block, v.second * factor, x + w.first);
    w = MixHalf(block.substr(32), z + w.second, y + FarmWord(block, 16));
    std::swap(z, x);
  }

  static constexpr uint64_t kSeed = 81;
  uint64_t x = kSeed * kFarm2;
  uint64_t y = kSeed * kFarm1 + 113;
  uint64_t z = FarmShiftMix(y * kFarm2 + 113) * kFarm2;
  Pair v;
  Pair w;
};

}  // namespace

uint64_t FarmFingerprint64(std::string_view bytes) {
  if (bytes.size() <= 16) return FarmOfUpTo16(bytes);
  if (bytes.size() <= kFarmBlockBytes) return FarmOfUpTo64(bytes);
  FarmState state;
  state.x += FarmWord(bytes, 0);
  for (size_t offset = 0; offset + kFarmBlockBytes < bytes.size(); offset += kFarmBlockBytes) {
    state.Mix(bytes.substr(offset), kFarm1, 1);
  }
  // The last block ends with the input, and may overlap the one before.
  const uint64_t factor = kFarm1 + ((state.z & 0xFFU) << 1U);
  state.w.first += (bytes.size() - 1) % kFarmBlockBytes;
  state.v.first += state.w.first;
  state.w.first += state.v.first;
  state.Mix(bytes.substr(bytes.size() - kFarmBlockBytes), factor, 9);
  return FarmJoin(FarmJoin(state.v.first, state.w.first, factor) + FarmShiftMix(state.y) * kFarm0 + state.z,
                  FarmJoin(state.v.second, state.w.second, factor) + state.x, factor);
}

}  // namespace modellint
