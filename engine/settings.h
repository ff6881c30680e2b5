#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "engine/options.h"
#include "engine/rule.h"
#include "model/model_options.h"

namespace modellint {

struct RuleSetting {
  const Rule* rule = nullptr;
  Severity severity = Severity::kOff;
  Options options{};
  bool is_locked = false;  // By another file than the model's config.
  bool strict = false;     // As Settings::strict, for this rule alone.
};

// How one model is to be checked, once the config and the command line have had their say.
class Settings {
 public:
  // Each rule as the catalogue has it.
  static Settings Defaults(const RuleList& catalog);

  const RuleSetting* Find(std::string_view rule_id) const;
  // Whether a rule that is on needs it.
  bool ScansValues() const;

  std::vector<RuleSetting> rules;       // In the order in which they run.
  Severity fail_on = Severity::kError;  // kOff is `never`.
  bool strict = false;  // The milder findings of a rule that is an error, which are warnings, are errors too.
  ModelOptions model;
};

// For a name that is no id or family of `rules`; it suggests the nearest.
std::string UnknownRuleMessage(std::string_view name, const RuleList& rules);

}  // namespace modellint
