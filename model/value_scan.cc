#include "model/value_scan.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>
#include <string>
#include <vector>

#include "base/crc32c.h"
#include "base/fused_checksum.h"
#include "model/narrow_dtypes.h"

namespace modellint {
namespace {

static_assert(std::endian::native == std::endian::little, "tensor bytes are scanned in place");

// How one real number, or one part of a complex one, is encoded.
struct FloatLayout {
  enum class Special : uint8_t {
    kIeee,     // With the whole exponent set: infinite if the fraction is 0, and else NaN.
    kAllOnes,  // NaN has every bit of `exponent` set. No infinity.
    kOneCode,  // NaN is the one byte `exponent`. No infinity.
  };

  size_t bytes = 0;
  uint64_t exponent = 0;
  Special special = Special::kIeee;
  size_t parts = 1;

  uint64_t sign() const { return uint64_t{1} << (8 * bytes - 1); }
  // The bits of one number, in every position of a 64-bit word.
  uint64_t Repeated(uint64_t bits) const {
    for (size_t width = 8 * bytes; width < 64; width *= 2) bits |= bits << width;
    return bits;
  }
};

FloatLayout FloatLayoutOf(DataType type) {
  using Special = FloatLayout::Special;
  if (type == kFloat8E8m0) return {1, 0xFF, Special::kOneCode};
  switch (type) {
    case tensorflow::DT_FLOAT:
      return {4, 0x7F800000};
    case tensorflow::DT_COMPLEX64:
      return {4, 0x7F800000, Special::kIeee, 2};
    case tensorflow::DT_DOUBLE:
      return {8, 0x7FF0000000000000};
    case tensorflow::DT_COMPLEX128:
      return {8, 0x7FF0000000000000, Special::kIeee, 2};
    case tensorflow::DT_HALF:
      return {2, 0x7C00};
    case tensorflow::DT_BFLOAT16:
      return {2, 0x7F80};
    case tensorflow::DT_FLOAT8_E5M2:
      return {1, 0x7C};
    case tensorflow::DT_FLOAT8_E4M3FN:
      return {1, 0x7F, Special::kAllOnes};
    case tensorflow::DT_FLOAT8_E4M3FNUZ:
    case tensorflow::DT_FLOAT8_E4M3B11FNUZ:
    case tensorflow::DT_FLOAT8_E5M2FNUZ:
      return {1, 0x80, Special::kOneCode};
    default:
      return {};
  }
}

// Adding the exponent's lowest bit to the exponent carries into the sign bit only if all of it is set. The sum never
// leaves its number, so 64-bit lanes serve every width.
[[gnu::always_inline]] inline uint64_t OrExponentCarries(std::string_view bytes, uint64_t exponent, uint64_t lowest) {
  using Lanes = uint64_t __attribute__((vector_size(32)));
  constexpr size_t kStep = 4 * sizeof(Lanes);
  Lanes lanes{};
  size_t at = 0;
  for (; at + kStep <= bytes.size(); at += kStep) {
#pragma GCC unroll 4
    for (size_t i = 0; i < kStep; i += sizeof(Lanes)) {
      Lanes loaded;
      std::memcpy(&loaded, bytes.data() + at + i, sizeof(Lanes));
      lanes |= (loaded & exponent) + lowest;
    }
  }
  uint64_t carries = lanes[0] | lanes[1] | lanes[2] | lanes[3];
  uint64_t word = 0;
  for (; at + sizeof(word) <= bytes.size(); at += sizeof(word)) {
    std::memcpy(&word, bytes.data() + at, sizeof(word));
    carries |= (word & exponent) + lowest;
  }
  word = 0;
  if (at < bytes.size()) std::memcpy(&word, bytes.data() + at, bytes.size() - at);
  return carries | ((word & exponent) + lowest);
}

#ifdef __x86_64__
[[gnu::target("avx2")]] uint64_t OrExponentCarriesAvx2(std::string_view bytes, uint64_t exponent, uint64_t lowest) {
  return OrExponentCarries(bytes, exponent, lowest);
}
#endif

bool HasSpecialValue(const FloatLayout& layout, std::string_view bytes) {
  if (layout.special == FloatLayout::Special::kOneCode)
    return bytes.find(static_cast<char>(layout.exponent)) != std::string_view::npos;
  const uint64_t exponent = layout.Repeated(layout.exponent);
  const uint64_t lowest = layout.Repeated(layout.exponent & -layout.exponent);
  const uint64_t signs = layout.Repeated(layout.sign());
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return (OrExponentCarriesAvx2(bytes, exponent, lowest) & signs) != 0;
#endif
  return (OrExponentCarries(bytes, exponent, lowest) & signs) != 0;
}

bool HasNonzeroValue(const FloatLayout& layout, std::string_view bytes) {
  const uint64_t magnitudes = ~layout.Repeated(layout.sign());
  uint64_t word = 0;
  for (; bytes.size() >= sizeof(word); bytes.remove_prefix(sizeof(word))) {
    std::memcpy(&word, bytes.data(), sizeof(word));
    if ((word & magnitudes) != 0) return true;
  }
  word = 0;
  if (!bytes.empty()) std::memcpy(&word, bytes.data(), bytes.size());
  return (word & magnitudes) != 0;
}

template <typename Bits>
void CountSpecialValues(const FloatLayout& layout, std::string_view bytes, ValueScan& scan) {
  const bool ieee = layout.special == FloatLayout::Special::kIeee;
  const bool one_code = layout.special == FloatLayout::Special::kOneCode;
  const char* next = bytes.data();
  for (int64_t index = 0; index < scan.values; ++index) {
    bool nan = false;
    bool infinite = false;
    for (size_t part = 0; part < layout.parts; ++part, next += sizeof(Bits)) {
      Bits bits = 0;
      std::memcpy(&bits, next, sizeof(Bits));
      const uint64_t magnitude = bits & ~layout.sign();
      if (one_code ? bits != layout.exponent : magnitude < layout.exponent) {
        scan.has_finite_nonzero = scan.has_finite_nonzero || magnitude != 0;
      } else {
        (ieee && magnitude == layout.exponent ? infinite : nan) = true;
      }
    }
    if (nan && scan.nans++ == 0) scan.first_nan = index;
    if (infinite && scan.infinities++ == 0) scan.first_infinity = index;
  }
}

ValueScan ScanLittleEndian(const FloatLayout& layout, std::string_view bytes, bool has_special_value) {
  ValueScan scan{.values = static_cast<int64_t>(bytes.size() / (layout.bytes * layout.parts))};
  if (!has_special_value) {
    scan.has_finite_nonzero = HasNonzeroValue(layout, bytes);
  } else if (layout.bytes == sizeof(uint8_t)) {
    CountSpecialValues<uint8_t>(layout, bytes, scan);
  } else if (layout.bytes == sizeof(uint16_t)) {
    CountSpecialValues<uint16_t>(layout, bytes, scan);
  } else if (layout.bytes == sizeof(uint32_t)) {
    CountSpecialValues<uint32_t>(layout, bytes, scan);
  } else {
    CountSpecialValues<uint64_t>(layout, bytes, scan);
  }
  return scan;
}

}  // namespace

void ValueScan::Append(const ValueScan& next) {
  if (nans == 0 && next.nans > 0) first_nan = values + next.first_nan;
  if (infinities == 0 && next.infinities > 0) first_infinity = values + next.first_infinity;
  values += next.values;
  nans += next.nans;
  infinities += next.infinities;
  has_finite_nonzero = has_finite_nonzero || next.has_finite_nonzero;
}

bool CanBeNonFinite(DataType type) { return FloatLayoutOf(type).bytes != 0; }

ValueScan ScanValues(DataType type, std::string_view bytes, bool big_endian) {
  const FloatLayout layout = FloatLayoutOf(type);
  if (layout.bytes == 0) return {};
  if (!big_endian) return ScanLittleEndian(layout, bytes, HasSpecialValue(layout, bytes));
  std::string swapped(bytes);
  for (size_t at = 0; at + layout.bytes <= swapped.size(); at += layout.bytes) {
    std::reverse(swapped.data() + at, swapped.data() + at + layout.bytes);
  }
  return ScanLittleEndian(layout, swapped, HasSpecialValue(layout, swapped));
}

ValueScan ScanAndChecksum(DataType type, std::string_view bytes, bool big_endian, uint32_t& crc) {
  ValueScan scan;
  const FloatLayout layout =
      bytes.size() >= kFusedBytes && !big_endian && GainsByFusing() ? FloatLayoutOf(type) : FloatLayout();
  for (; layout.bytes != 0 && layout.special != FloatLayout::Special::kOneCode && bytes.size() >= kFusedBytes;
       bytes.remove_prefix(kFusedBytes)) {
    const uint64_t carries = ChecksumAndOrSums(bytes.data(), layout.Repeated(layout.exponent),
                                               layout.Repeated(layout.exponent & -layout.exponent), crc);
    scan.Append(
        ScanLittleEndian(layout, bytes.substr(0, kFusedBytes), (carries & layout.Repeated(layout.sign())) != 0));
  }
  crc = ExtendCrc32c(crc, bytes);
  scan.Append(ScanValues(type, bytes, big_endian));
  return scan;
}

}  // namespace modellint
