#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/pattern.h"
#include "base/result.h"
#include "engine/config_position.h"
#include "engine/rule.h"

// A rule written in YAML as config/ hands it to rules/custom/: read, but not yet checked against the schemas.
namespace modellint {

struct SpecText {
  std::string text{};
  ConfigPosition at{};
};

struct CountRange {
  std::optional<int64_t> min{};
  std::optional<int64_t> max{};
};

struct TestsSpec {
  ConfigPosition at{};
  std::optional<std::vector<SpecText>> in{};
  std::optional<Pattern> matches{};
  std::optional<SpecText> min{};
  std::optional<SpecText> max{};
  std::optional<bool> set{};
  std::optional<CountRange> count{};
  std::optional<SpecText> contains{};
  std::shared_ptr<const TestsSpec> negated{};
};

struct ConditionSpec {
  SpecText path;
  TestsSpec tests;
};

struct CustomRuleSpec {
  std::string id{};
  Severity severity = Severity::kError;
  std::string origin{};  // The name of the config file.
  std::string summary{};
  std::string help{};
  SpecText message{};
  SpecText each{};
  std::optional<ConfigPosition> within_served{};
  std::vector<ConditionSpec> where{};
  std::vector<ConditionSpec> require{};
};

using CustomRuleCompiler = Result<std::shared_ptr<const Rule>, ConfigMistake> (*)(const CustomRuleSpec&);

}  // namespace modellint
