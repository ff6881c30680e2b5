#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "formats/tflite/tflite_options.h"
#include "tflite_generated.h"

namespace modellint {

// Copies the lists of a verified flatbuffer. Tables may share them, so that a small file can describe an enormous
// model; the copies stop at a budget of bytes.
class TfliteListCopier {
 public:
  explicit TfliteListCopier(uint64_t budget) : budget_(budget) {}

  bool exhausted() const { return exhausted_; }

  bool Spend(uint64_t bytes) {
    exhausted_ |= bytes > budget_;
    if (!exhausted_) budget_ -= bytes;
    return !exhausted_;
  }

  std::string Text(const flatbuffers::String* text) {
    return text != nullptr && Spend(text->size()) ? text->str() : "";
  }

  template <typename To, typename From>
  std::vector<To> Numbers(const flatbuffers::Vector<From>* list) {
    if (list == nullptr || !Spend(sizeof(From) * list->size())) return {};
    std::vector<To> numbers(list->size());
    for (size_t i = 0; i < numbers.size(); ++i) {
      // The verifier does not require that lists of 8-byte numbers are aligned.
      From number;
      std::memcpy(&number, list->Data() + i * sizeof(From), sizeof(From));
      numbers[i] = flatbuffers::EndianScalar(number);
    }
    return numbers;
  }

 private:
  uint64_t budget_;
  bool exhausted_ = false;
};

struct TfliteOptionsReader {
  std::string_view builtin;  // "CONV_2D".
  std::string_view table;    // "Conv2DOptions".
  TfliteOptions (*read)(const tflite_tables::Operator& op, TfliteListCopier& copier);
};

// Null for an operator that has no options that matter here.
const TfliteOptionsReader* FindTfliteOptionsReader(std::string_view builtin);

}  // namespace modellint
