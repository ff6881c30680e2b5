#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/limits.h"
#include "base/result.h"

namespace re2 {
class RE2;
}

namespace modellint {

// A user's RE2 pattern, which matches whole names. Cheap to copy. `.` also matches a line break or an invalid byte, so
// that no name slips past a deny list.
class Pattern {
 public:
  static Result<Pattern> Compile(std::string_view text);

  const std::string& text() const;
  bool Matches(std::string_view name) const;

 private:
  friend class PatternBudget;

  explicit Pattern(std::shared_ptr<const re2::RE2> compiled) : compiled_(std::move(compiled)) {}

  std::shared_ptr<const re2::RE2> compiled_;
};

// What the patterns of one file may cost together, in RE2's instructions. A usual one takes 10 to 100, a Unicode class
// such as `\pL` over 1,000, and all that is allowed about a second to compile.
class PatternBudget {
 public:
  // Fails for the pattern that takes it past the limit, and for all later ones.
  Status Charge(const re2::RE2& compiled);
  Status Charge(const Pattern& pattern) { return Charge(*pattern.compiled_); }
  bool is_spent() const { return spent_ > kMaxPatternCost; }

 private:
  int64_t spent_ = 0;
};

bool MatchesAny(std::span<const Pattern> patterns, std::string_view name);

}  // namespace modellint
