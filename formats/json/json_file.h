#pragma once

#include <string>

#include "base/tree.h"
#include "formats/json/json.h"
#include "model/file_fault.h"

namespace modellint {

// The fault is of the kind kUnparseable only if the file is none of: unreadable, empty, an LFS pointer, a web page.
Result<Json, FileFault> ReadJsonFile(const Tree& tree, const std::string& path, JsonDialect dialect);

}  // namespace modellint
