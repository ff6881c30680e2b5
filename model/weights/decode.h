#pragma once

#include <span>
#include <string_view>

#include "model/dtype.h"

namespace modellint {

// How to turn a tensor's bytes into numbers. A complex element gives two, and a bool 0 or 1.
class NumberDecoder {
 public:
  NumberDecoder(DataType type, int packed_bits);

  // Of one number; 0 if the elements are no numbers that we know.
  int bits() const { return bits_; }
  bool is_float32() const { return type_ == tensorflow::DT_FLOAT; }
  bool fits_float() const { return bits_ <= 16 || is_float32(); }

  // Fills `numbers` from the start of `bytes`, which must hold as many.
  void Decode(std::string_view bytes, std::span<float> numbers) const;
  void Decode(std::string_view bytes, std::span<double> numbers) const;

 private:
  template <typename Number>
  void DecodeAs(std::string_view bytes, std::span<Number> numbers) const;

  DataType type_;
  int bits_ = 0;
};

}  // namespace modellint
