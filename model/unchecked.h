#pragma once

#include <compare>
#include <string>

namespace modellint {

// A file or model that a reader of the report might take to have been checked.
struct Unchecked {
  std::string path;
  std::string reason;  // "ONNX models are not read"

  auto operator<=>(const Unchecked&) const = default;  // NOLINT(modernize-use-nullptr): the 0 is implied.
};

}  // namespace modellint
