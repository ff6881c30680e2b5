#pragma once

#include <cstddef>
#include <optional>

#include "formats/shell/shell_script.h"

namespace modellint {

// What `docker run`, `docker exec`, `docker compose run` or their like in Podman start in the container. `program` is
// the position of `docker` among the words.
std::optional<ShellCommand> CommandInContainer(const ShellCommand& command, size_t program);

}  // namespace modellint
