#include "base/byte_size.h"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <string>

#include "base/nearest.h"
#include "base/text.h"

namespace modellint {
namespace {

struct SizeUnit {
  std::string_view name;
  int64_t bytes;
};

constexpr std::array<SizeUnit, 9> kSizeUnits = {{{"B", 1},
                                                 {"kB", 1000},
                                                 {"MB", 1000'000},
                                                 {"GB", 1000'000'000},
                                                 {"TB", 1000'000'000'000},
                                                 {"KiB", int64_t{1} << 10},
                                                 {"MiB", int64_t{1} << 20},
                                                 {"GiB", int64_t{1} << 30},
                                                 {"TiB", int64_t{1} << 40}}};

// 0.`digits` x `unit`, rounded down. In integers, since a size equal to its limit must pass.
int64_t FractionOfUnit(std::string_view digits, int64_t unit) {
  int64_t bytes = 0;
  for (size_t i = digits.size(); i-- > 0;) bytes = (bytes + (digits[i] - '0') * unit) / 10;
  return bytes;
}

}  // namespace

Result<int64_t> ParseSize(std::string_view text) {
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
  const std::string_view name = number.size() == text.size() ? "B" : Trim(text.substr(number.size()));
  const std::string_view whole = number.substr(0, number.find('.'));
  const std::string_view fraction = whole.size() == number.size() ? "0" : number.substr(whole.size() + 1);
  if (!IsDigits(whole) || !IsDigits(fraction)) return Fail("'{}' is not a size such as 512, 1.5GB or 200MiB", text);

  const auto* unit = std::ranges::find(kSizeUnits, name, &SizeUnit::name);
  if (unit == kSizeUnits.end()) {
    NearestName nearest(name, /*however_far=*/true);
    for (const SizeUnit& known : kSizeUnits) {
      if (ToLower(known.name)[0] == ToLower(name)[0]) nearest.Consider(known.name);
    }
    return Fail("unknown unit '{}' in a size (the units are B, kB, MB, GB, TB, KiB, MiB, GiB and TiB){}", name,
                nearest.best() ? fmt::format("; did you mean '{}'?", *nearest.best()) : "");
  }
  const std::optional<int64_t> count = ParseNumber<int64_t>(whole);
  if (!count || *count >= std::numeric_limits<int64_t>::max() / unit->bytes)
    return Fail("the size '{}' is too large", text);
  return *count * unit->bytes + FractionOfUnit(fraction, unit->bytes);
}

}  // namespace modellint
