#pragma once

#include <optional>

#include "model/format.h"

namespace modellint {

// Which TensorFlow model an entry of a folder belongs to, going by names and by as few bytes as can be.
std::optional<Claim> ClaimTensorFlowEntry(const Folder& folder, const FolderEntry& entry, Mention mention);

}  // namespace modellint
