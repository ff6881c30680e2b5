#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace modellint {

// Errors give the cause alone; the caller names the file.

Status WriteAll(int descriptor, std::string_view content);
// Leaves the old file whole if anything fails. A device or pipe is written to in place.
Status WriteFileAtomically(const std::string& path, std::string_view content);

}  // namespace modellint
