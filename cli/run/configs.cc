#include "cli/run/configs.h"

#include <algorithm>
#include <span>

#include "base/disk.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "config/release_name.h"
#include "formats/formats.h"
#include "model/discovery.h"
#include "model/file_evidence.h"
#include "rules/catalog.h"
#include "rules/custom/custom_rule.h"

namespace modellint {
namespace {

Status CheckRuleNames(std::string_view option, const std::vector<std::string>& names, const RuleList& rules) {
  for (const std::string& name : names) {
    if (std::ranges::none_of(rules, [&](const Rule* rule) { return rule->GoesBy(name); })) {
      return Fail("{}: {}", option, UnknownRuleMessage(name, rules));
    }
  }
  return {};
}

}  // namespace

bool IsNamedIn(const std::vector<std::string>& names, std::string_view rule_id) {
  return std::ranges::any_of(names,
                             [rule = Rule{.id = rule_id}](const std::string& name) { return rule.GoesBy(name); });
}

RuleBook ProgramRuleBook() { return {Catalog(), CompileCustomRule, MODELLINT_VERSION}; }

Status ChooseConfig(const Arguments& arguments, ConfigFinder& finder) {
  if (!arguments.config.empty()) return finder.UseFile(arguments.config);
  if (arguments.no_config) finder.UseDefaults();
  return {};
}

Result<CommandLineSettings> CommandLineSettings::From(const Arguments& arguments,
                                                      const std::vector<const Config*>& configs) {
  RuleList rules = Catalog();
  for (const Config* config : configs) {
    for (const auto& rule : config->custom_rules) rules.push_back(rule.get());
  }
  if (const Status known = CheckRuleNames("--select", arguments.select, rules); !known) return known.error();
  if (const Status known = CheckRuleNames("--ignore", arguments.ignore, rules); !known) return known.error();

  CommandLineSettings settings(arguments);
  if (!arguments.tensorflow.empty()) {
    const Result<std::string> release = ReleaseNamed(arguments.tensorflow);
    if (!release) return Fail("--tensorflow: {}", release.error().message);
    settings.tensorflow_ = *release;
  }
  if (!arguments.keras.empty()) {
    const Result<std::string> release = KerasReleaseNamed(arguments.keras);
    if (!release) return Fail("--keras: {}", release.error().message);
    settings.keras_ = *release;
  }
  if (!arguments.checkpoint.empty()) {
    const Result<Discovery> found = Discover(Disk(), Formats(), std::span(&arguments.checkpoint, 1));
    if (!found) {
      const std::optional<FileFault> closed = ExplainClosedFolder(Disk(), DisplayPath(arguments.checkpoint));
      return Fail("--checkpoint: {}", closed ? Escape(closed->fault.message) : found.error().message);
    }
    settings.restore_ = Restore{DisplayPath(arguments.checkpoint)};
  }
  return settings;
}

bool CommandLineSettings::Admits(std::string_view rule_id) const {
  return (arguments_->select.empty() || IsNamedIn(arguments_->select, rule_id)) &&
         !IsNamedIn(arguments_->ignore, rule_id);
}

std::vector<Unchecked> CommandLineSettings::LockedRulesLeftOut(const Config& lock, bool compares_models) const {
  const Settings settings = Over(lock.settings);
  std::vector<std::string_view> ids;
  for (const auto& entry : lock.locked) {
    const RuleSetting& setting = *lock.settings.Find(entry.first);
    if (setting.severity == Severity::kOff || setting.rule->compares_models != compares_models) continue;
    const bool reads_values =
        setting.rule->scans_values || (setting.rule->opens_values && !setting.options.values.empty());
    if (settings.Find(entry.first)->severity == Severity::kOff || (arguments_->no_weights && reads_values))
      ids.push_back(entry.first);
  }
  if (ids.empty()) return {};
  return {{lock.file(), fmt::format("the command line leaves out the locked {} {}", ids.size() == 1 ? "rule" : "rules",
                                    QuotedList(ids))}};
}

Settings CommandLineSettings::Over(Settings settings) const {
  bool needs_data = arguments_->select.empty();
  for (RuleSetting& setting : settings.rules) {
    if (!Admits(setting.rule->id)) {
      // What the selected rules cannot read must not pass them.
      if (!setting.rule->reports_unreadable || IsNamedIn(arguments_->ignore, setting.rule->id))
        setting.severity = Severity::kOff;
      continue;
    }
    if (!arguments_->select.empty() && setting.severity == Severity::kOff) setting.severity = setting.rule->severity;
    needs_data |= setting.rule->scans_values || setting.rule->reports_unreadable;
  }
  settings.fail_on = arguments_->fail_on.value_or(settings.fail_on);
  if (!settings.ScansValues()) settings.model.depth = ReadDepth::kChecksums;
  if (arguments_->no_weights || !needs_data) settings.model.depth = ReadDepth::kStructure;
  if (!tensorflow_.empty()) settings.model.tensorflow = tensorflow_;
  if (!keras_.empty()) settings.model.keras = keras_;
  if (restore_) settings.model.restores = {*restore_};
  return settings;
}

}  // namespace modellint
