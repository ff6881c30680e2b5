#pragma once

#include <string>

#include "config/config.h"
#include "config/yaml.h"
#include "engine/custom_rule_spec.h"

// The parts of a config that are about rules. As in config/values.h, a mistake throws.
namespace modellint {

// The id or family that `name` is, of a rule of `known`.
const std::string& ReadRuleName(const YamlNode& name, const Settings& known);

// The value of `rules`.
RuleLayer ReadRuleLayer(const YamlNode& node, const std::string& file, const Settings& known);

// One entry of `custom`.
CustomRuleSpec ReadCustomRule(const YamlNode& node, const RuleList& built_in);

}  // namespace modellint
