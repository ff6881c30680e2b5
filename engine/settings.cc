#include "engine/settings.h"

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "base/nearest.h"
#include "base/text.h"
#include "engine/reporter.h"

namespace modellint {

Settings Settings::Defaults(const RuleList& catalog) {
  Settings settings;
  settings.rules.reserve(catalog.size());
  for (const Rule* rule : catalog) {
    settings.rules.push_back({.rule = rule, .severity = rule->DefaultSeverity()});
  }
  return settings;
}

const RuleSetting* Settings::Find(std::string_view rule_id) const {
  const auto found = std::ranges::find(rules, rule_id, [](const RuleSetting& setting) { return setting.rule->id; });
  return found == rules.end() ? nullptr : &*found;
}

bool Settings::ScansValues() const {
  return std::ranges::any_of(rules, [](const RuleSetting& setting) {
    return setting.severity != Severity::kOff && setting.rule->scans_values;
  });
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

const OptionValue* Reporter::ValueOf(const OptionSpec& option) const {
  const auto is_it = [&](const OptionSpec& listed) { return listed.name == option.name && listed.type == option.type; };
  if (std::ranges::none_of(rule_.options, is_it)) {
    throw std::logic_error(fmt::format("{} reads the option '{}' without listing it", rule_.id, option.name));
  }
  const RuleSetting* setting = settings_.Find(rule_.id);
  if (setting == nullptr) return nullptr;
  const auto found = setting->options.values.find(option.name);
  return found == setting->options.values.end() ? nullptr : &found->second;
}

bool Reporter::IsOn(std::string_view rule_id) const {
  const RuleSetting* setting = settings_.Find(rule_id);
  if (setting == nullptr || setting->severity == Severity::kOff) return false;
  // A locked rule leaves a fault to no rule that is milder, or that the config could waive.
  const RuleSetting* own = settings_.Find(rule_.id);
  return own == nullptr || !own->is_locked || (setting->is_locked && setting->severity >= own->severity);
}

}  // namespace modellint
