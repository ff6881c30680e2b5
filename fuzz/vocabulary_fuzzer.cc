#include <cstddef>
#include <cstdint>
#include <string>

#include "formats/tensorflow/saved_model/vocabulary.h"

// The first three bytes choose the columns and the size; the rest is the file.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size < 3) return 0;
  const modellint::VocabularyFormat format{
      .key_index = data[0] % 5 - 2, .value_index = data[1] % 5 - 2, .vocab_size = data[2] - 1};
  modellint::CheckVocabulary(std::string(data + 3, data + size), format);
  return 0;
}
