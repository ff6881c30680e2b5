#pragma once

#include <optional>

#include "formats/shell/shell_script.h"

namespace modellint {

// How many shells and containers inside each other are followed.
inline constexpr int kMaxLaunchDepth = 8;

// What a command runs through `sh -c`, or in a container: there one command, without words if the image has to supply
// them. Nothing for any other command. `command` must outlive the result.
std::optional<ShellScript> LaunchedBy(const ShellCommand& command);

}  // namespace modellint
