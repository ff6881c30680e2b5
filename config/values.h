#pragma once

#include <cstdint>
#include <exception>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "base/pattern.h"
#include "base/result.h"
#include "config/yaml.h"
#include "model/severity.h"

// Typed values from YAML. For use inside config/ only: each function throws a Refusal at a mistake, which ParseYaml and
// LoadConfig turn into an error. `what` names the value in messages.
namespace modellint {

struct Refusal : std::exception {
  explicit Refusal(ConfigMistake made) : mistake(std::move(made)) {}
  const char* what() const noexcept override { return mistake.message.c_str(); }

  ConfigMistake mistake;
};

template <typename... Args>
[[noreturn]] void Refuse(ConfigPosition at, fmt::format_string<Args...> format, Args&&... args) {
  throw Refusal({at, fmt::format(format, std::forward<Args>(args)...)});
}

// "unknown WHAT 'x'; did you mean 'y'?", or with the choices if none is near.
[[noreturn]] void RefuseUnknown(const YamlNode& name, std::string_view what,
                                const std::vector<std::string_view>& known);

template <typename T>
T ValueOrRefuse(Result<T> result, const YamlNode& node) {
  if (!result) Refuse(node.at, "{}", result.error().message);
  return std::move(*result);
}

const std::string& ReadText(const YamlNode& node, std::string_view what);
// Not blank.
const std::string& ReadName(const YamlNode& node, std::string_view what);
// A glob or pattern. It would match nothing, unnoticed, if an editor had curled its quotes.
const std::string& ReadMatcher(const YamlNode& node, std::string_view what);
// A missing value is an empty list, and a lone scalar a list of one.
std::span<const YamlNode> ReadList(const YamlNode& node, std::string_view what);
// A missing value is an empty map.
std::span<const YamlEntry> ReadMap(const YamlNode& node, std::string_view what);

bool ReadBool(const YamlNode& node, std::string_view what);
// None of these three is negative.
int64_t ReadCount(const YamlNode& node, std::string_view what);
double ReadNumber(const YamlNode& node, std::string_view what);
// 95 for `95%`.
double ReadPercent(const YamlNode& node, std::string_view what);
Severity ReadSeverity(const YamlNode& node);
// These two charge the budget of the thread's PatternBudgetScope.
Pattern ReadPattern(const YamlNode& node, std::string_view what);
std::vector<Pattern> ReadPatterns(const YamlNode& node, std::string_view what);

// For as long as one file is read.
class PatternBudgetScope {
 public:
  explicit PatternBudgetScope(PatternBudget& budget);
  PatternBudgetScope(const PatternBudgetScope&) = delete;
  PatternBudgetScope& operator=(const PatternBudgetScope&) = delete;
  ~PatternBudgetScope();
};

// A map with fixed keys.
class Record {
 public:
  // Refuses any other key.
  Record(const YamlNode& node, std::string_view what, const std::vector<std::string_view>& keys);

  // Null if the key is not there.
  const YamlNode* Find(std::string_view key) const;
  // An empty value if the key is not there, which reads as an empty list or map.
  const YamlNode& Get(std::string_view key) const;
  const YamlNode& Require(std::string_view key) const;

 private:
  const YamlNode& node_;
  std::string what_;
};

}  // namespace modellint
