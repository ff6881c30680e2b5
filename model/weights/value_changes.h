#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace modellint {

// A tensor that two models hold with one dtype and shape, and with other bits.
struct TensorChange {
  std::string name{};
  int64_t values = 0;
  int64_t changed = 0;
  // The length of the difference over that of the old values, or of the new ones if the old are all 0. This and the
  // next are missing if the values are no numbers, or one that changed is not finite.
  std::optional<double> relative{};
  std::optional<double> max_abs{};
};

// What `diff --values` says of one model.
struct ValueChanges {
  int64_t identical = 0;
  std::vector<TensorChange> changed{};  // The largest change first.
  std::vector<std::string> added{};
  std::vector<std::string> removed{};
  std::vector<std::string> reshaped{};    // With another dtype or shape.
  std::vector<std::string> unreadable{};  // In either model.
};

}  // namespace modellint
