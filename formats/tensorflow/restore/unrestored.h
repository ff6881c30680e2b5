#pragma once

#include <string_view>
#include <vector>

#include "formats/tensorflow/graph/program.h"

namespace modellint {

struct UnrestoredVariable {
  const Node* node;
  std::string_view signature;  // The first that reads it.
};

// The variables that a signature of a SavedModel reads, and that no restore op, init op or signature gives a value.
// In the graph's order. Empty if a broken saver or init op leaves that unknown.
const std::vector<UnrestoredVariable>& UnrestoredVariablesOf(const Program& program);

}  // namespace modellint
