#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/dtype.h"

// The JSON header of a safetensors file, read as strictly as the library reads it.
namespace modellint {

struct SafetensorsType {
  std::string_view name;  // "BF16"
  DataType dtype;
  uint64_t bits;
};

struct SafetensorsEntry {
  std::string name;
  const SafetensorsType* type = nullptr;
  std::vector<int64_t> dims{};
  uint64_t begin = 0;  // From the start of the data.
  uint64_t end = 0;
};

struct HeaderFault {
  std::optional<std::string> tensor;  // Set if the JSON is in order, and only this tensor's entry makes no sense.
  std::string predicate;              // Follows that tensor's name, or else "the header".
};

struct SafetensorsHeader {
  std::vector<SafetensorsEntry> entries;  // In the header's order, so a name can repeat.
  std::optional<HeaderFault> fault;       // The first.
};

SafetensorsHeader ParseSafetensorsHeader(std::string_view text);

}  // namespace modellint
