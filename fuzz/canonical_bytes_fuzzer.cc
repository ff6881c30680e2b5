#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "formats/tensorflow/wire/canonical_bytes.h"

// Sorting only moves whole entries, so what was well-formed stays so.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string bytes(data, data + size);
  const std::string_view type = "SavedModel";
  if (modellint::SortMapEntries(type, bytes) && !modellint::SortMapEntries(type, bytes)) std::abort();
  return 0;
}
