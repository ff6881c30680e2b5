#include <algorithm>
#include <cctype>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "config/keys.h"
#include "config/read_rules.h"
#include "config/values.h"

namespace modellint {
namespace {

SpecText ReadSpecText(const YamlNode& node, std::string_view what) { return {ReadText(node, what), node.at}; }

CountRange ReadCountRange(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::kScalar) return {ReadCount(node, "'count'"), ReadCount(node, "'count'")};
  const Record bounds(node, "'count'", CountKeys());
  CountRange range;
  if (const YamlNode* min = bounds.Find("min")) range.min = ReadCount(*min, "'min'");
  if (const YamlNode* max = bounds.Find("max")) range.max = ReadCount(*max, "'max'");
  if (!range.min && !range.max) Refuse(node.at, "'count' needs 'min' or 'max'");
  if (range.min && range.max && *range.min > *range.max) Refuse(node.at, "'min' is above 'max', so nothing can pass");
  return range;
}

TestsSpec ReadTests(const YamlNode& node, std::string_view owner) {
  if (node.entries.empty()) {
    Refuse(node.at, "'{}' needs a map of tests, such as {{in: [{}]}}", owner, node.text.empty() ? "a, b" : node.text);
  }
  const Record given(node, "the tests", TestKeys());
  TestsSpec tests{.at = node.at};
  if (const YamlNode* in = given.Find("in")) {
    tests.in.emplace();
    for (const YamlNode& item : ReadList(*in, "'in'")) tests.in->push_back(ReadSpecText(item, "an entry of 'in'"));
    if (tests.in->empty()) Refuse(in->at, "'in' has no values");
  }
  if (const YamlNode* matches = given.Find("matches")) tests.matches = ReadPattern(*matches, "'matches'");
  if (const YamlNode* min = given.Find("min")) tests.min = ReadSpecText(*min, "'min'");
  if (const YamlNode* max = given.Find("max")) tests.max = ReadSpecText(*max, "'max'");
  if (const YamlNode* set = given.Find("set")) tests.set = ReadBool(*set, "'set'");
  if (const YamlNode* count = given.Find("count")) tests.count = ReadCountRange(*count);
  if (const YamlNode* contains = given.Find("contains")) tests.contains = ReadSpecText(*contains, "'contains'");
  if (const YamlNode* negated = given.Find("not"))
    tests.negated = std::make_shared<TestsSpec>(ReadTests(*negated, "not"));
  return tests;
}

std::vector<ConditionSpec> ReadConditions(const YamlNode& node, std::string_view what) {
  std::vector<ConditionSpec> conditions;
  for (const YamlEntry& entry : ReadMap(node, what)) {
    conditions.push_back({ReadSpecText(entry.key, "a path"), ReadTests(entry.value, entry.key.text)});
  }
  return conditions;
}

bool IsRuleIdPart(std::string_view part) {
  return !part.empty() && std::ranges::all_of(part, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
  });
}

std::string ReadCustomId(const YamlNode& node, const RuleList& built_in) {
  const std::string& id = ReadName(node, "'id'");
  const std::vector<std::string_view> parts = Split(id, '/');
  if (parts.size() != 2 || !std::ranges::all_of(parts, IsRuleIdPart)) {
    Refuse(node.at, "the id '{}' must be FAMILY/NAME in letters, digits and hyphens, such as 'acme/dynamic-batch'", id);
  }
  // A later release may add any rule to its own families.
  if (std::ranges::find(built_in, parts[0], &Rule::family) != built_in.end()) {
    Refuse(node.at, "'{}' is a built-in family; give the rule a family of your own, as in 'acme/{}'", parts[0],
           parts[1]);
  }
  return id;
}

}  // namespace

CustomRuleSpec ReadCustomRule(const YamlNode& node, const RuleList& built_in) {
  const Record given(node, "a custom rule", CustomRuleKeys());
  CustomRuleSpec spec{.id = ReadCustomId(given.Require("id"), built_in)};
  if (const YamlNode* severity = given.Find("severity")) spec.severity = ReadSeverity(*severity);
  if (const YamlNode* summary = given.Find("summary")) spec.summary = Trim(ReadName(*summary, "'summary'"));
  if (const YamlNode* help = given.Find("help")) spec.help = Trim(ReadName(*help, "'help'"));
  if (const YamlNode* message = given.Find("message")) {
    spec.message = {std::string(Trim(ReadName(*message, "'message'"))), message->at};
  }
  spec.each = ReadSpecText(given.Require("each"), "'each'");
  if (const YamlNode* within = given.Find("within")) {
    if (ReadText(*within, "'within'") != "served") RefuseUnknown(*within, "scope", {"served"});
    spec.within_served = within->at;
  }
  spec.where = ReadConditions(given.Get("where"), "'where'");
  spec.require = ReadConditions(given.Require("require"), "'require'");
  if (spec.require.empty()) Refuse(given.Require("require").at, "'require' is empty, so the rule can never report");
  return spec;
}

}  // namespace modellint
