#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/text_position.h"
#include "model/place.h"
#include "model/protobuf/document.h"

namespace modellint {

// A Place as a report shows it.
struct Location {
  std::string file{};  // Empty for a message that is not in the document.
  std::string field{};
  TextPosition position{};
  Excerpt excerpt{};
};

// Works all places out in one pass over the document, which may be null.
std::vector<Location> Locate(const Document* document, std::span<const Place* const> places);

}  // namespace modellint
