#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace modellint {

std::string ToLower(std::string_view text);
std::string_view Trim(std::string_view text);
// Keeps empty parts.
std::vector<std::string_view> Split(std::string_view text, char separator);
// False for the empty string.
bool IsDigits(std::string_view text);
inline bool Contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

// The whole text as a decimal number that fits the type.
template <typename Number>
std::optional<Number> ParseNumber(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}
// The C++ library of macOS has no from_chars for it before macOS 26.
template <>
std::optional<double> ParseNumber(std::string_view text);

// "1 row", "2 rows". Give `plural` where an `s` is not enough.
std::string Counted(int64_t count, std::string_view noun, std::string_view plural = {});
// "512 bytes", "1.5 MiB".
std::string HumanBytes(uint64_t bytes);

// "'a', 'b' and 'c'", or "'a', 'b' and 7 more" past `most`; "none" for no names.
std::string QuotedList(const std::vector<std::string_view>& names, size_t most = 5);
std::string QuotedList(const std::vector<std::string>& names, size_t most = 5);

}  // namespace modellint
