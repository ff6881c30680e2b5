#include "config/values.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/nearest.h"
#include "base/text.h"

namespace modellint {
namespace {

constexpr size_t kLongestPatternShown = 200;

thread_local PatternBudget* current_pattern_budget = nullptr;

[[noreturn]] void RefuseKind(const YamlNode& node, std::string_view what, std::string_view wanted) {
  switch (node.kind) {
    case YamlNode::Kind::kNull:
      Refuse(node.at, "{} has no value; it must be {}", what, wanted);
    case YamlNode::Kind::kScalar:
      Refuse(node.at, "{} must be {}, not '{}'", what, wanted, node.text);
    default:
      Refuse(node.at, "{} must be {}, not a {}", what, wanted, node.kind == YamlNode::Kind::kList ? "list" : "map");
  }
}

std::optional<double> NumberFromZeroUp(std::string_view text) {
  const std::optional<double> number = ParseNumber<double>(text);
  return number && std::isfinite(*number) && *number >= 0 ? number : std::nullopt;
}

}  // namespace

void RefuseUnknown(const YamlNode& name, std::string_view what, const std::vector<std::string_view>& known) {
  const std::string near = DidYouMean(name.text, known);
  if (!near.empty()) Refuse(name.at, "unknown {} '{}'{}", what, name.text, near);
  const auto is_cut_short = [&](std::string_view full) { return !name.text.empty() && full.starts_with(name.text); };
  if (const auto full = std::ranges::find_if(known, is_cut_short); full != known.end()) {
    Refuse(name.at, "unknown {} '{}'; did you mean '{}'?", what, name.text, *full);
  }
  Refuse(name.at, "unknown {} '{}'; the {} {}", what, name.text, known.size() == 1 ? "only one is" : "choices are",
         QuotedList(known, known.size()));
}

const std::string& ReadText(const YamlNode& node, std::string_view what) {
  if (node.kind != YamlNode::Kind::kScalar) RefuseKind(node, what, "a single value");
  return node.text;
}

const std::string& ReadName(const YamlNode& node, std::string_view what) {
  if (Trim(ReadText(node, what)).empty()) Refuse(node.at, "{} is empty", what);
  return node.text;
}

const std::string& ReadMatcher(const YamlNode& node, std::string_view what) {
  const std::string& text = ReadText(node, what);
  if (text.starts_with("\u2018") || text.starts_with("\u201C")) {
    Refuse(node.at, "{} is in typographic quotes; use plain single quotes", text);
  }
  return text;
}

std::span<const YamlNode> ReadList(const YamlNode& node, std::string_view what) {
  if (node.kind == YamlNode::Kind::kMap) RefuseKind(node, what, "a list");
  if (node.kind == YamlNode::Kind::kScalar) return {&node, 1};
  return node.items;
}

std::span<const YamlEntry> ReadMap(const YamlNode& node, std::string_view what) {
  if (node.kind != YamlNode::Kind::kMap && node.kind != YamlNode::Kind::kNull) {
    RefuseKind(node, what, "a map of `key: value`");
  }
  return node.entries;
}

bool ReadBool(const YamlNode& node, std::string_view what) {
  const std::string text = ToLower(node.text);
  if (text != "true" && text != "false") RefuseKind(node, what, "true or false");
  return text == "true";
}

int64_t ReadCount(const YamlNode& node, std::string_view what) {
  const std::optional<int64_t> count = ParseNumber<int64_t>(node.text);
  if (!count || *count < 0) RefuseKind(node, what, "a whole number from 0 up");
  return *count;
}

double ReadNumber(const YamlNode& node, std::string_view what) {
  const std::optional<double> number = NumberFromZeroUp(node.text);
  if (!number) RefuseKind(node, what, "a number from 0 up, such as 65504 or 1e4");
  return *number;
}

double ReadPercent(const YamlNode& node, std::string_view what) {
  const std::string_view text = node.text;
  const auto number = text.ends_with('%') ? NumberFromZeroUp(Trim(text.substr(0, text.size() - 1))) : std::nullopt;
  if (!number) RefuseKind(node, what, "a percentage, such as 10% or 99.5%");
  return *number;
}

Severity ReadSeverity(const YamlNode& node) {
  if (node.kind != YamlNode::Kind::kScalar) RefuseKind(node, "the severity", "off, note, warning or error");
  const std::optional<Severity> severity = SeverityNamed(node.text);
  if (!severity) RefuseUnknown(node, "severity", {"off", "note", "warning", "error"});
  return *severity;
}

Pattern ReadPattern(const YamlNode& node, std::string_view what) {
  Result<Pattern> pattern = Pattern::Compile(ReadMatcher(node, what));
  if (pattern) {
    const Status within = current_pattern_budget != nullptr ? current_pattern_budget->Charge(*pattern) : Status();
    if (within) return std::move(*pattern);
    Refuse(node.at, "'{}' costs too much: {}", node.text.substr(0, kLongestPatternShown), within.error().message);
  }
  Refuse(node.at, "'{}' is not a valid RE2 pattern: {}{}", node.text.substr(0, kLongestPatternShown),
         pattern.error().message, node.text.starts_with('*') ? "; write '.*' for any text" : "");
}

std::vector<Pattern> ReadPatterns(const YamlNode& node, std::string_view what) {
  std::vector<Pattern> patterns;
  for (const YamlNode& item : ReadList(node, what)) patterns.push_back(ReadPattern(item, "a pattern"));
  return patterns;
}

PatternBudgetScope::PatternBudgetScope(PatternBudget& budget) { current_pattern_budget = &budget; }

PatternBudgetScope::~PatternBudgetScope() { current_pattern_budget = nullptr; }

Record::Record(const YamlNode& node, std::string_view what, const std::vector<std::string_view>& keys)
    : node_(node), what_(what) {
  for (const YamlEntry& entry : ReadMap(node, what)) {
    if (std::ranges::find(keys, entry.key.text) == keys.end()) RefuseUnknown(entry.key, "key", keys);
  }
}

const YamlNode* Record::Find(std::string_view key) const {
  const auto found = std::ranges::find_if(node_.entries, [&](const YamlEntry& entry) { return entry.key.text == key; });
  return found == node_.entries.end() ? nullptr : &found->value;
}

const YamlNode& Record::Get(std::string_view key) const {
  static const YamlNode empty;
  const YamlNode* value = Find(key);
  return value != nullptr ? *value : empty;
}

const YamlNode& Record::Require(std::string_view key) const {
  const YamlNode* value = Find(key);
  if (value == nullptr) Refuse(node_.at, "{} needs the key '{}'", what_, key);
  return *value;
}

}  // namespace modellint
