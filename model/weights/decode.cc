#include "model/weights/decode.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <map>

#include "model/narrow_dtypes.h"

namespace modellint {
namespace {

constexpr float kNotANumber = std::numeric_limits<float>::quiet_NaN();

// A sign, an exponent and a fraction, without regard to the codes for NaN and infinity.
float SmallFloat(int code, int bits, int fraction_bits, int bias) {
  const int fraction = code & ((1 << fraction_bits) - 1);
  const int exponent = (code & ((1 << (bits - 1)) - 1)) >> fraction_bits;
  const int digits = exponent == 0 ? 2 * fraction : fraction + (1 << fraction_bits);
  const float magnitude = std::ldexp(static_cast<float>(digits), exponent - bias - fraction_bits);
  return ((code >> (bits - 1)) & 1) != 0 ? -magnitude : magnitude;
}

float HalfValue(uint16_t code) {
  constexpr uint32_t kAllExponent = 0x7C00;
  const uint32_t magnitude = code & 0x7FFFU;
  // The product moves the exponent to a float's bias, and is exact also for the subnormal halves.
  const float value = magnitude >= kAllExponent ? std::bit_cast<float>(0x7F800000U | (magnitude << 13U))
                                                : std::bit_cast<float>(magnitude << 13U) * 0x1p112F;
  return (code & 0x8000U) != 0 ? -value : value;
}

float SignedValue(int code, int bits) {
  code &= (1 << bits) - 1;
  return static_cast<float>(code >= 1 << (bits - 1) ? code - (1 << bits) : code);
}

float ValueOfByte(DataType type, int code) {
  if (type == kFloat8E8m0) return code == 0xFF ? kNotANumber : std::ldexp(1.0F, code - 127);
  switch (type) {
    case tensorflow::DT_BOOL:
      return code != 0 ? 1 : 0;
    case tensorflow::DT_INT8:
    case tensorflow::DT_QINT8:
      return SignedValue(code, 8);
    case tensorflow::DT_INT4:
      return SignedValue(code, 4);
    case tensorflow::DT_INT2:
      return SignedValue(code, 2);
    case tensorflow::DT_FLOAT4_E2M1FN:
      return SmallFloat(code, 4, 1, 1);
    case tensorflow::DT_FLOAT8_E5M2:
      return HalfValue(static_cast<uint16_t>(code << 8));
    case tensorflow::DT_FLOAT8_E4M3FN:
      return (code & 0x7F) == 0x7F ? kNotANumber : SmallFloat(code, 8, 3, 7);
    case tensorflow::DT_FLOAT8_E4M3FNUZ:
      return code == 0x80 ? kNotANumber : SmallFloat(code, 8, 3, 8);
    case tensorflow::DT_FLOAT8_E4M3B11FNUZ:
      return code == 0x80 ? kNotANumber : SmallFloat(code, 8, 3, 11);
    case tensorflow::DT_FLOAT8_E5M2FNUZ:
      return code == 0x80 ? kNotANumber : SmallFloat(code, 8, 2, 16);
    default:
      return static_cast<float>(code);
  }
}

const std::array<float, 256>& ValuesOfBytes(DataType type) {
  thread_local std::map<DataType, std::array<float, 256>> tables;
  const auto [table, is_new] = tables.try_emplace(type);
  for (int code = 0; is_new && code < 256; ++code) table->second.at(code) = ValueOfByte(type, code);
  return table->second;
}

template <typename Stored, typename Number, typename Convert = std::identity>
void ConvertEach(std::string_view bytes, std::span<Number> numbers, Convert convert = {}) {
  for (size_t i = 0; i < numbers.size(); ++i) {
    Stored stored{};
    std::memcpy(&stored, bytes.data() + i * sizeof(Stored), sizeof(Stored));
    numbers[i] = static_cast<Number>(convert(stored));
  }
}

}  // namespace

NumberDecoder::NumberDecoder(DataType type, int packed_bits) : type_(BaseType(type)) {
  if (IsComplexType(type_)) type_ = type_ == tensorflow::DT_COMPLEX64 ? tensorflow::DT_FLOAT : tensorflow::DT_DOUBLE;
  bits_ = type_ == kFloat8E8m0 ? 8 : 8 * ByteWidth(type_);
  if (bits_ == 8 && packed_bits > 0) bits_ = packed_bits;
}

template <typename Number>
void NumberDecoder::DecodeAs(std::string_view bytes, std::span<Number> numbers) const {
  switch (type_) {
    case tensorflow::DT_FLOAT:
      return ConvertEach<float>(bytes, numbers);
    case tensorflow::DT_DOUBLE:
      return ConvertEach<double>(bytes, numbers);
    case tensorflow::DT_HALF:
      return ConvertEach<uint16_t>(bytes, numbers, [](uint16_t code) { return HalfValue(code); });
    case tensorflow::DT_BFLOAT16:
      return ConvertEach<uint16_t>(bytes, numbers, [](uint32_t code) { return std::bit_cast<float>(code << 16U); });
    case tensorflow::DT_INT16:
    case tensorflow::DT_QINT16:
      return ConvertEach<int16_t>(bytes, numbers);
    case tensorflow::DT_UINT16:
    case tensorflow::DT_QUINT16:
      return ConvertEach<uint16_t>(bytes, numbers);
    case tensorflow::DT_INT32:
    case tensorflow::DT_QINT32:
      return ConvertEach<int32_t>(bytes, numbers);
    case tensorflow::DT_UINT32:
      return ConvertEach<uint32_t>(bytes, numbers);
    case tensorflow::DT_INT64:
      return ConvertEach<int64_t>(bytes, numbers);
    case tensorflow::DT_UINT64:
      return ConvertEach<uint64_t>(bytes, numbers);
    default:
      break;
  }
  const std::array<float, 256>& values = ValuesOfBytes(type_);
  const auto bits = static_cast<size_t>(bits_);
  for (size_t i = 0; i < numbers.size(); ++i) {
    const unsigned byte = static_cast<uint8_t>(bytes[i * bits / 8]);
    numbers[i] = values[(byte >> (i * bits % 8)) & ((1U << bits) - 1)];
  }
}

void NumberDecoder::Decode(std::string_view bytes, std::span<float> numbers) const { DecodeAs(bytes, numbers); }
void NumberDecoder::Decode(std::string_view bytes, std::span<double> numbers) const { DecodeAs(bytes, numbers); }

}  // namespace modellint
