#include "base/version.h"

#include <optional>

#include "base/text.h"

namespace modellint {

DottedVersion ParseVersion(std::string_view text) {
  DottedVersion version{.numbers = {}, .suffix = text};
  for (const std::string_view part : Split(text.substr(0, text.find_first_not_of("0123456789.")), '.')) {
    const std::optional<int64_t> number = ParseNumber<int64_t>(part);
    if (!number) break;
    version.suffix.remove_prefix(part.size() + (version.numbers.empty() ? 0 : 1));
    version.numbers.push_back(*number);
  }
  return version;
}

}  // namespace modellint
