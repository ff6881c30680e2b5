#include "formats/tensorflow/graph/device.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>

#include "base/text.h"

namespace modellint {
namespace {

bool IsDeviceIdentifier(std::string_view text) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  return !text.empty() && is_letter(text.front()) &&
         std::ranges::all_of(text, [&](char c) { return is_letter(c) || (c >= '0' && c <= '9') || c == '_'; });
}

bool SetDevicePart(std::string_view& part, std::string_view text, bool (*is_valid)(std::string_view)) {
  part = text == "*" ? std::string_view() : text;
  return text == "*" || is_valid(text);
}

// One `key:value` between slashes.
bool ParseDevicePart(std::string_view part, Device& device) {
  const size_t colon = part.find(':');
  if (colon == std::string_view::npos) return false;
  const std::string_view key = part.substr(0, colon);
  const std::string_view value = part.substr(colon + 1);
  if (key == "job") return SetDevicePart(device.job, value, IsDeviceIdentifier);
  if (key == "replica") return SetDevicePart(device.replica, value, IsDigits);
  if (key == "task") return SetDevicePart(device.task, value, IsDigits);
  if (key == "cpu" || key == "CPU" || key == "gpu" || key == "GPU") {
    device.type = key;
    return SetDevicePart(device.number, value, IsDigits);
  }
  if (key != "device") return false;
  const size_t second = value.find(':');
  return SetDevicePart(device.type, value.substr(0, second), IsDeviceIdentifier) &&
         SetDevicePart(device.number, second == std::string_view::npos ? "*" : value.substr(second + 1), IsDigits);
}

}  // namespace

std::optional<Device> ParseDevice(std::string_view text) {
  Device device;
  if (text.empty() || text == "/") return device;
  if (!text.starts_with('/')) return std::nullopt;
  for (const std::string_view part : Split(text.substr(1), '/')) {
    if (!ParseDevicePart(part, device)) return std::nullopt;
  }
  return device;
}

bool IsLocalCpu(const Device& device) {
  const auto is_first = [](std::string_view number) { return number.find_first_not_of('0') == std::string_view::npos; };
  return (device.job.empty() || device.job == "localhost") && is_first(device.replica) && is_first(device.task) &&
         (device.type.empty() || ToLower(device.type) == "cpu") && is_first(device.number);
}

}  // namespace modellint
