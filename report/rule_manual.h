#pragma once

#include <string>
#include <string_view>

#include "engine/rule.h"

// A rule's texts, laid out for a reader.
namespace modellint {

// What `explain` prints. `configured` is the severity that the config gives the rule.
std::string ExplainRule(const Rule& rule, Severity configured);

// The following take rules that are sorted by id.

// A page of the manual for each family.
std::string RulesAsMarkdown(const RuleList& rules);
// The page that leads to those.
std::string RuleIndexAsMarkdown(const RuleList& rules);

}  // namespace modellint
