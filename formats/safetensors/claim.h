#pragma once

#include <optional>

#include "model/format.h"

namespace modellint {

// A model's file is its index, its only file, or the first of numbered shards that have no index.
std::optional<Claim> ClaimSafetensorsEntry(const Folder& folder, const FolderEntry& entry, Mention mention);

}  // namespace modellint
