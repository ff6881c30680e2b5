#include "base/archive/inner_path.h"

#include <vector>

#include "base/path.h"
#include "base/text.h"

namespace modellint {

std::optional<std::string> PathInside(const std::string& folder, std::string_view name) {
  // The system would end the name at a zero byte.
  if (name.starts_with('/') || name.find('\0') != std::string_view::npos) return std::nullopt;
  std::vector<std::string_view> parts;
  for (const std::string_view part : Split(name, '/')) {
    if (part == ".." && parts.empty()) return std::nullopt;
    if (part == "..") {
      parts.pop_back();
    } else if (!part.empty() && part != ".") {
      parts.push_back(part);
    }
  }
  std::string inner;
  for (const std::string_view part : parts) inner.append(inner.empty() ? "" : "/").append(part);
  return inner.empty() ? folder : JoinPath(folder, inner);
}

}  // namespace modellint
