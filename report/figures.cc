#include "report/figures.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace modellint {

std::string GroupedDigits(uint64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string ShortNumber(double number) {
  if (std::abs(number) >= 1e3 && std::abs(number) < 1e9) return fmt::format("{:.0f}", number);
  return number == 0 ? "0" : fmt::format("{:.4g}", number);
}

std::string ShareText(uint64_t part, uint64_t whole) {
  if (part == 0) return "0%";
  if (part >= whole) return "100%";
  const double percent = 100 * static_cast<double>(part) / static_cast<double>(whole);
  return percent < 0.1 ? "<0.1%" : fmt::format("{:.1f}%", std::min(percent, 99.9));
}

}  // namespace modellint
