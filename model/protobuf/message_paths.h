#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/place.h"
#include "model/protobuf/document.h"

namespace modellint {

using FieldPath = std::vector<FieldStep>;

// The path of each place from the document's root; nothing for a place whose message is not in the document.
std::vector<std::optional<FieldPath>> FindFieldPaths(const Document& document, std::span<const Place* const> places);

}  // namespace modellint
