#pragma once

#include <optional>
#include <string_view>

#include "model/format.h"

namespace modellint {

// `group1-shard2of3.bin`, as the converter names them.
bool IsNamedLikeTfjsShard(std::string_view name);

// A model's file is its JSON file or, where that is lost, its first shard.
std::optional<Claim> ClaimTfjsEntry(const Folder& folder, const FolderEntry& entry, Mention mention);

}  // namespace modellint
