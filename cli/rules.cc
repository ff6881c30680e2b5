#include <algorithm>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/run/configs.h"
#include "config/schema.h"
#include "report/json_text.h"
#include "report/rule_manual.h"

namespace modellint {
namespace {

using RuleSettings = std::vector<const RuleSetting*>;

RuleList RulesOfSettings(const RuleSettings& settings) {
  RuleList rules;
  for (const RuleSetting* setting : settings) rules.push_back(setting->rule);
  return rules;
}

// Those that go by one of the names, or all if there is none. Sorted by id.
Result<RuleSettings> RulesNamed(const std::vector<std::string>& names, const Settings& settings) {
  RuleSettings chosen;
  for (const RuleSetting& setting : settings.rules) chosen.push_back(&setting);
  for (const std::string& name : names) {
    if (std::ranges::none_of(chosen, [&](const RuleSetting* setting) { return setting->rule->GoesBy(name); })) {
      return Error{UnknownRuleMessage(name, RulesOfSettings(chosen))};
    }
  }
  std::erase_if(chosen, [&](const RuleSetting* setting) {
    return !names.empty() &&
           std::ranges::none_of(names, [&](const std::string& name) { return setting->rule->GoesBy(name); });
  });
  std::ranges::sort(chosen, {}, [](const RuleSetting* setting) { return setting->rule->id; });
  return chosen;
}

std::string RulesAsTable(const RuleSettings& settings) {
  size_t width = 0;
  for (const RuleSetting* setting : settings) width = std::max(width, setting->rule->id.size());
  std::string text;
  for (const RuleSetting* setting : settings) {
    text += fmt::format("{:{}}  {:7}  {}\n", setting->rule->id, width, SeverityName(setting->severity),
                        setting->rule->summary);
  }
  return text;
}

ReportJson RuleAsJson(const RuleSetting* setting) {
  const Rule& rule = *setting->rule;
  ReportJson options = ReportJson::array();
  for (const OptionSpec& option : rule.options) {
    options.push_back(
        {{"name", option.name}, {"type", OptionTypeName(option.type)}, {"description", option.description}});
  }
  return {{"id", rule.id},
          {"severity", SeverityName(setting->severity)},
          {"default", SeverityName(rule.DefaultSeverity())},
          {"summary", rule.summary},
          {"details", rule.details},
          {"help", rule.help},
          {"options", options}};
}

std::string ListRules(const Arguments& arguments, const RuleSettings& settings) {
  if (arguments.format == "markdown") {
    const RuleList rules = RulesOfSettings(settings);
    return arguments.operands.empty() ? RuleIndexAsMarkdown(rules) : RulesAsMarkdown(rules);
  }
  if (arguments.format == "schema") return ConfigSchema(RulesOfSettings(settings));
  if (arguments.format != "json") return RulesAsTable(settings);
  return fmt::format("{{\n  \"version\": 1,\n  \"rules\": {}\n}}\n", JsonLines(settings, "  ", RuleAsJson));
}

std::string ExplainRules(const Arguments& /*arguments*/, const RuleSettings& settings) {
  std::string text;
  for (const RuleSetting* setting : settings)
    text += (text.empty() ? "" : "\n") + ExplainRule(*setting->rule, setting->severity);
  return text;
}

// With the config of the working directory, so that its own rules and severities show.
Result<Outcome> PrintAboutRules(const Arguments& arguments,
                                std::string (*describe)(const Arguments&, const RuleSettings&)) {
  ConfigFinder finder(ProgramRuleBook());
  if (const Status chosen = ChooseConfig(arguments, finder); !chosen) return chosen.error();
  const Result<const Config*> config = finder.ForFolder(".");
  if (!config) return config.error();
  const Result<RuleSettings> rules = RulesNamed(arguments.operands, (*config)->settings);
  if (!rules) return rules.error();
  if (const Status printed = Print(describe(arguments, *rules)); !printed) return printed.error();
  return Outcome::kClean;
}

}  // namespace

Result<Outcome> RunListRules(const Arguments& arguments) { return PrintAboutRules(arguments, ListRules); }

Result<Outcome> RunExplain(const Arguments& arguments) { return PrintAboutRules(arguments, ExplainRules); }

}  // namespace modellint
