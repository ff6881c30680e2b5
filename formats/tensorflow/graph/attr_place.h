#pragma once

#include <string_view>

#include "formats/tensorflow/graph/graph.h"

namespace modellint {

// The place of the value that a node gives an attr, such as `attr["T"].type`; that of its op if it gives none.
Place AttrValuePlace(const Node& node, std::string_view attr);

}  // namespace modellint
