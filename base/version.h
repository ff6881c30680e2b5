#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace modellint {

// "2.20.0-rc0" has the numbers 2, 20 and 0, and the suffix "-rc0".
struct DottedVersion {
  std::vector<int64_t> numbers;  // Empty if the text starts with none.
  std::string_view suffix;
};

DottedVersion ParseVersion(std::string_view text);

}  // namespace modellint
