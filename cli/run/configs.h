#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "cli/arguments.h"
#include "config/finder.h"
#include "engine/settings.h"

// Where the command line meets the config.
namespace modellint {

// Whether the rule or its family is among the names.
bool IsNamedIn(const std::vector<std::string>& names, std::string_view rule_id);

// The built-in rules, and the compiler of those written in YAML.
RuleBook ProgramRuleBook();

// Follows `--config` and `--no-config`.
Status ChooseConfig(const Arguments& arguments, ConfigFinder& finder);

// What the command line says about settings. It wins over any config.
class CommandLineSettings {
 public:
  // `configs` are those whose custom rules `--select` and `--ignore` may name.
  static Result<CommandLineSettings> From(const Arguments& arguments, const std::vector<const Config*>& configs);

  Settings Over(Settings settings) const;
  // Whether `--select` and `--ignore` let the rule run.
  bool Admits(std::string_view rule_id) const;
  bool SetsFailOn() const { return arguments_->fail_on.has_value(); }
  // At most one line for the report, which must not pass for one of all that the file locks.
  std::vector<Unchecked> LockedRulesLeftOut(const Config& lock, bool compares_models) const;

 private:
  explicit CommandLineSettings(const Arguments& arguments) : arguments_(&arguments) {}

  const Arguments* arguments_;
  std::string tensorflow_;
  std::string keras_;
  std::optional<Restore> restore_;
};

}  // namespace modellint
