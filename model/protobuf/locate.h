#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/source_text.h"
#include "base/tree.h"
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

// Works all places out in one pass over the document, which may be null. It leaves the excerpts empty.
std::vector<Location> LocateInDocument(const Document* document, std::span<const Place* const> places);
// The same with excerpts, for which other files than the document are read from the tree.
std::vector<Location> Locate(const Tree& tree, const Document* document, std::span<const Place* const> places);

}  // namespace modellint
