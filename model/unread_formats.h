#pragma once

#include <string>

#include "base/tree.h"

namespace modellint {

// For a model or archive of a kind that nothing reads, going by its name: "ONNX models are not read". Otherwise empty.
std::string WhyUnread(const Tree& tree, const std::string& path);

}  // namespace modellint
