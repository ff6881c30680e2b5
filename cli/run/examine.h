#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "cli/run/run.h"
#include "cli/run/run_plan.h"
#include "config/locks/locks.h"
#include "engine/diagnostic.h"

namespace modellint {

// What is to be reported about one model, or about one config file.
struct Examined {
  std::string path{};
  std::optional<std::string_view> kind{};  // Nothing for a config file, and for files that are no model.
  const Config* config = nullptr;
  Severity fail_on = Severity::kError;
  std::vector<Diagnostic> diagnostics{};
  int suppressed = 0;
  std::vector<bool> rules_run{};  // In the order of the config's rules.
  std::vector<const Waiver*> waivers_used{};
  std::vector<RuleHold> holds{};
  std::vector<Unchecked> unchecked{};
  std::vector<ShardedEntry> sharded_entries{};
  bool is_unreadable = false;  // A part of it is, so that rules may have been silent for that.
  bool not_compared = false;   // In a diff.
  std::optional<ValueChanges> values{};
  bool compared_warm_start = false;
  bool is_untrusted = false;
  const Tree* tree = nullptr;
  std::optional<Error> error{};  // It ends the run.

  // Null unless another file than the config locks the rule.
  const RuleHold* HoldOn(std::string_view rule_id) const {
    const auto hold = std::ranges::find(holds, rule_id, &RuleHold::rule_id);
    return hold == holds.end() ? nullptr : &*hold;
  }

  bool IsFailedBy(const Diagnostic& diagnostic) const {
    const auto reaches = [&](Severity level) { return level != Severity::kOff && diagnostic.severity >= level; };
    const RuleHold* hold = HoldOn(diagnostic.rule);
    return reaches(fail_on) || (hold != nullptr && reaches(hold->fail_on));
  }
};

// Loads the model, runs its rules, and applies the waivers and the baseline. Safe to call from several threads.
Examined ExamineModel(const RunPlan& plan, const PlannedModel& model, const ModelLoader& load);

// The findings of the `config` family, for each config file of the run.
std::vector<Examined> ExamineConfigs(const RunPlan& plan, const std::vector<Examined>& models);

}  // namespace modellint
