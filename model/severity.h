#pragma once

#include <optional>
#include <string_view>

namespace modellint {

enum class Severity { kOff, kNote, kWarning, kError };

// "off", "note", "warning", "error"
std::string_view SeverityName(Severity severity);
// In any letter case.
std::optional<Severity> SeverityNamed(std::string_view name);

}  // namespace modellint
