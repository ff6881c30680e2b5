#include "engine/settings.h"

#include <algorithm>
#include <optional>

#include "base/nearest.h"
#include "base/text.h"
#include "engine/reporter.h"
#include "formats/tensorflow/graph/op_registry.h"

namespace modellint {

Settings Settings::Defaults(const RuleList& catalog) {
  Settings settings;
  settings.rules.reserve(catalog.size());
  for (const Rule* rule : catalog) {
    settings.rules.push_back({.rule = rule, .severity = rule->on_by_default ? rule->severity : Severity::kOff});
  }
  return settings;
}

const RuleSetting* Settings::Find(std::string_view rule_id) const {
  const auto found = std::ranges::find(rules, rule_id, [](const RuleSetting& setting) { return setting.rule->id; });
  return found == rules.end() ? nullptr : &*found;
}

std::string UnknownRuleMessage(std::string_view name, const RuleList& rules) {
  const bool is_id = Contains(name, "/");
  const auto last_part = [](std::string_view id) { return id.substr(id.rfind('/') + 1); };
  NearestName near(name);
  NearestName far(name, /*however_far=*/true);
  std::optional<std::string> in_other_family;
  for (const Rule* rule : rules) {
    near.Consider(rule->id);
    near.Consider(rule->family());
    far.Consider(is_id ? rule->id : rule->family());
    if (!in_other_family && last_part(rule->id) == last_part(name)) in_other_family = rule->id;
  }
  const std::string_view kind = is_id ? "rule" : "rule or family";
  if (const auto& meant = near.best() ? near.best() : in_other_family) {
    return fmt::format("unknown {} '{}'; did you mean '{}'?", kind, name, *meant);
  }
  return fmt::format("unknown {} '{}'; the nearest is '{}', and `modellint rules` lists them all", kind, name,
                     far.best().value_or(""));
}

Result<const OpRegistry*> ReleaseNamed(std::string_view release) {
  if (const OpRegistry* registry = OpRegistry::ForRelease(release)) return registry;
  std::vector<std::string_view> known;
  for (const OpRegistry& registry : OpRegistry::All()) known.push_back(registry.release());
  return Fail("unknown TensorFlow release '{}'; the known ones are {}", release, QuotedList(known, known.size()));
}

const Options& Reporter::options() const {
  static const Options none;
  const RuleSetting* setting = settings_.Find(rule_.id);
  return setting != nullptr ? setting->options : none;
}

bool Reporter::IsOn(std::string_view rule_id) const {
  const RuleSetting* setting = settings_.Find(rule_id);
  return setting != nullptr && setting->severity != Severity::kOff;
}

}  // namespace modellint
