#pragma once

#include <string>
#include <string_view>

#include "formats/tensorflow/graph/graph.h"

namespace modellint {

// The outermost scope of a missing node's name in which the top-level graph has no node at all, such as "tower/dense/"
// after that scope was renamed or cut out. Empty if there is none.
std::string_view LostScopeOf(const Program& program, std::string_view missing_name);

}  // namespace modellint
