#include "model/severity.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace modellint {
namespace {

constexpr auto kSeverityNames = std::to_array<std::string_view>({"off", "note", "warning", "error"});

}  // namespace

std::string_view SeverityName(Severity severity) { return kSeverityNames.at(static_cast<size_t>(severity)); }

std::optional<Severity> SeverityNamed(std::string_view name) {
  const auto* found = std::ranges::find(kSeverityNames, ToLower(name));
  if (found == kSeverityNames.end()) return std::nullopt;
  return static_cast<Severity>(found - kSeverityNames.begin());
}

}  // namespace modellint
