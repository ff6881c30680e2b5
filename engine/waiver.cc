#include "engine/waiver.h"

#include <algorithm>
#include <chrono>

#include <fmt/core.h>

#include "base/text.h"
#include "engine/rule.h"

namespace modellint {

bool Waiver::CoversModel(const GlobTarget& model) const {
  return paths.empty() || std::ranges::any_of(paths, [&](const Glob& glob) { return glob.Matches(model); });
}

bool Waiver::Covers(const Diagnostic& diagnostic) const {
  if (!Rule{.id = diagnostic.rule}.GoesBy(rule) && !Rule{.id = diagnostic.former_rule}.GoesBy(rule)) return false;
  const auto matches = [&](const std::string& name) { return subject->Matches(name); };
  return !subject || matches(diagnostic.subject) || std::ranges::any_of(diagnostic.aliases, matches);
}

std::string Waiver::IndexPattern() const {
  return fmt::format("(?:{}).*(?:{})", IndexPatternOf(paths), subject ? subject->text() : "");
}

std::string Waiver::IndexedText(const GlobTarget& model, const Diagnostic& diagnostic) {
  std::string text = model.IndexedText() + "\n" + diagnostic.subject;
  for (const std::string& alias : diagnostic.aliases) text.append("\n").append(alias);
  return text;
}

std::string Today() {
  const std::chrono::year_month_day day(std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now()));
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(day.year()), static_cast<unsigned>(day.month()),
                     static_cast<unsigned>(day.day()));
}

bool IsDate(std::string_view text) {
  const std::vector<std::string_view> parts = Split(text, '-');
  if (parts.size() != 3 || parts[0].size() != 4 || parts[1].size() != 2 || parts[2].size() != 2) return false;
  if (!std::ranges::all_of(parts, IsDigits)) return false;
  return std::chrono::year_month_day(std::chrono::year(ParseNumber<int>(parts[0]).value_or(0)),
                                     std::chrono::month(ParseNumber<unsigned>(parts[1]).value_or(0)),
                                     std::chrono::day(ParseNumber<unsigned>(parts[2]).value_or(0)))
      .ok();
}

}  // namespace modellint
