#include "base/pattern.h"

#include <algorithm>

#include <re2/re2.h>

#include "base/limits.h"
#include "base/text.h"
#include "base/unicode.h"

namespace modellint {

Result<Pattern> Pattern::Compile(std::string_view text) {
  if (text.size() > kMaxPatternBytes) return Fail("it is longer than the limit of {}", HumanBytes(kMaxPatternBytes));
  RE2::Options options(RE2::Quiet);
  options.set_dot_nl(true);
  auto compiled = std::make_shared<const RE2>(std::string(text), options);
  if (!compiled->ok()) return Error{compiled->error()};
  return Pattern(std::move(compiled));
}

const std::string& Pattern::text() const { return compiled_->pattern(); }

bool Pattern::Matches(std::string_view name) const {
  if (IsValidUtf8(name)) return RE2::FullMatch({name.data(), name.size()}, *compiled_);
  std::string valid;
  while (!name.empty()) {
    const std::string_view before = name;
    valid += TakeCodePoint(name) ? before.substr(0, before.size() - name.size()) : "\xEF\xBF\xBD";
  }
  return RE2::FullMatch(valid, *compiled_);
}

Status PatternBudget::Charge(const RE2& compiled) {
  // Where RE2 gives up. A class takes its time to read even if `{0}` leaves nothing of it.
  constexpr int64_t kLargestProgram = 700'000;
  constexpr int64_t kUnicodeClass = 1000;
  int64_t classes = 0;
  for (std::string_view rest = compiled.pattern(); !rest.empty(); rest.remove_prefix(1))
    classes += rest.starts_with("\\p") || rest.starts_with("\\P") ? 1 : 0;
  const int64_t program = compiled.error_code() == RE2::ErrorPatternTooLarge ? kLargestProgram : compiled.ProgramSize();
  spent_ += std::max(program, classes * kUnicodeClass);
  if (!is_spent()) return {};
  return Fail("together with the earlier patterns of the file, it is past the limit of {} RE2 instructions",
              kMaxPatternCost);
}

bool MatchesAny(std::span<const Pattern> patterns, std::string_view name) {
  return std::ranges::any_of(patterns, [&](const Pattern& pattern) { return pattern.Matches(name); });
}

}  // namespace modellint
