#include "config/presets.h"

#include <algorithm>
#include <optional>

namespace modellint {
namespace {

// Nothing if the preset leaves the rule alone.
std::optional<Severity> SeverityInPreset(std::string_view preset, const Rule& rule) {
  if (preset == "recommended" && rule.on_by_default) return rule.severity;
  if (preset == "strict" && rule.on_by_default && rule.severity == Severity::kWarning) return Severity::kError;
  if (preset == "serving" && rule.family() == "serving") return rule.severity;
  const bool hides_content = rule.id == "op/needs-addon" || rule.id == "keras/not-read";
  if (preset == "untrusted" && (rule.family() == "security" || hides_content)) return Severity::kError;
  return std::nullopt;
}

// The server links some add-ons and lacks others, so serving/unlinked-op says more. Not for a stranger's model, in
// which any add-on may hide something.
void LeaveAddonsToServer(Settings& settings) {
  const auto is_error_if_security = [](const RuleSetting& setting) {
    return setting.rule->family() != "security" || setting.severity == Severity::kError;
  };
  const RuleSetting* unlinked = settings.Find("serving/unlinked-op");
  if (unlinked == nullptr || unlinked->severity == Severity::kOff) return;
  if (std::ranges::all_of(settings.rules, is_error_if_security)) return;
  for (RuleSetting& setting : settings.rules) {
    if (setting.rule->id == "op/needs-addon") setting.severity = Severity::kOff;
  }
}

// A stranger can make any graph look like one for training.
void ReportTrainingInput(const Rule& rule, RuleEntry& entry) {
  for (const OptionSpec& option : rule.options) {
    if (option.name != "in-training-input") continue;
    const YamlNode any = {.kind = YamlNode::Kind::kScalar, .text = ".*"};
    entry.options.push_back({std::string(option.name),
                             std::vector{*Pattern::Compile(any.text)},
                             {.kind = YamlNode::Kind::kList, .items = {any}},
                             entry.origin});
  }
}

}  // namespace

const std::vector<std::string_view>& PresetNames() {
  static const std::vector<std::string_view> names = {"recommended", "strict", "serving", "untrusted"};
  return names;
}

RuleLayer ApplyPreset(const StatedAt& origin, Settings& settings) {
  const std::string& name = origin.preset;
  const std::vector<RuleSetting> before = settings.rules;
  if (name == "strict" || name == "recommended") settings.strict = name == "strict";
  for (RuleSetting& setting : settings.rules) {
    const bool is_built_in = setting.rule->definition == nullptr;
    if (is_built_in) setting.severity = SeverityInPreset(name, *setting.rule).value_or(setting.severity);
  }
  LeaveAddonsToServer(settings);

  RuleLayer changes;
  for (size_t i = 0; i < before.size(); ++i) {
    RuleSetting& setting = settings.rules[i];
    RuleEntry entry{.name = std::string(setting.rule->id), .origin = origin};
    if (setting.severity != before[i].severity) entry.severity = setting.severity;
    if (name == "untrusted") ReportTrainingInput(*setting.rule, entry);
    for (const StatedOption& option : entry.options) option.LayOver(setting.options);
    if (entry.severity || !entry.options.empty()) changes.push_back(std::move(entry));
  }
  return changes;
}

}  // namespace modellint
