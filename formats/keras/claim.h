#pragma once

#include <optional>
#include <string>

#include "model/format.h"

namespace modellint {

std::optional<Claim> ClaimKerasEntry(const Folder& folder, const FolderEntry& entry, Mention mention);
bool IsKerasFolder(const Tree& tree, const std::string& folder);

}  // namespace modellint
