#pragma once

#include <optional>
#include <string_view>

namespace modellint {

// A node's `device`. A part that is left out or is `*` is empty; numbers stay text, as they can be of any length.
struct Device {
  std::string_view job{};
  std::string_view replica{};
  std::string_view task{};
  std::string_view type{};
  std::string_view number{};
};

// Nothing if TensorFlow cannot parse it. The result points into `text`.
std::optional<Device> ParseDevice(std::string_view text);

// Whether a single process without accelerators has such a device.
bool IsLocalCpu(const Device& device);

}  // namespace modellint
