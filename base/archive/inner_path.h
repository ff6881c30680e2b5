#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace modellint {

// The path of a file that a model names. Nothing if the name is absolute or leads out of the folder.
std::optional<std::string> PathInside(const std::string& folder, std::string_view name);

}  // namespace modellint
