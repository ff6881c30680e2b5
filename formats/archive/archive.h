#pragma once

#include <string>
#include <string_view>

#include "model/format.h"

namespace modellint {

inline constexpr std::string_view kArchiveKind = "archive";

// Zip and tar files, which discovery searches like folders. One is a model of its own only if it has a fault.
extern const Format kArchiveFormat;

// The archive that a file of the model lies in, as the disk or Git has it. Empty if there is none.
std::string ArchiveHolding(const ModelSource& source, const std::string& path);

}  // namespace modellint
