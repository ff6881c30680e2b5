#pragma once

#include <string_view>
#include <unordered_map>

#include "formats/tensorflow/graph/program.h"

namespace modellint {

// The key that each variable node is restored from, also where a function restores it. For DerivedFrom.
struct RestoredKeys {
  explicit RestoredKeys(const Program& program);

  std::unordered_map<const Node*, std::string_view> by_variable;
};

}  // namespace modellint
