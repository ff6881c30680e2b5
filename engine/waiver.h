#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/pattern.h"
#include "engine/config_position.h"
#include "engine/diagnostic.h"
#include "engine/glob.h"

namespace modellint {

// Findings that a config accepts.
struct Waiver {
  std::string rule{};         // An id or a family.
  std::vector<Glob> paths{};  // Empty for every model.
  std::optional<Pattern> subject{};
  std::string reason{};
  std::string until{};  // Its last day, as YYYY-MM-DD; or empty.
  std::string owner{};  // May be empty.
  std::string file{};
  ConfigPosition at{};

  bool IsExpired(std::string_view today) const { return !until.empty() && until < today; }
  bool CoversModel(const GlobTarget& model) const;
  // For a model that it covers.
  bool Covers(const Diagnostic& diagnostic) const;

  // For a PatternIndex: the pattern is found in the text of every finding that it covers.
  std::string IndexPattern() const;
  static std::string IndexedText(const GlobTarget& model, const Diagnostic& diagnostic);
};

// In UTC, as YYYY-MM-DD.
std::string Today();
// Whether the text is a day of the calendar in that form.
bool IsDate(std::string_view text);

}  // namespace modellint
