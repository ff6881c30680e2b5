#pragma once

#include <string>

#include <fmt/core.h>

#include "engine/config_position.h"

namespace modellint {

// Where a config says something.
struct StatedAt {
  std::string file{};
  ConfigPosition at{};
  std::string preset{};  // If a preset says it; the place is then that of its entry in `extends`.

  std::string FileAndLine() const { return fmt::format("{}:{}", file, at.line); }
};

}  // namespace modellint
