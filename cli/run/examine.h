#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "cli/run/run.h"
#include "cli/run/run_plan.h"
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
  std::vector<Unchecked> unchecked{};
  std::vector<ShardedEntry> sharded_entries{};
  bool is_unreadable = false;  // A part of it is, so that rules may have been silent for that.
  bool not_compared = false;   // In a diff.
  bool compared_warm_start = false;
  bool is_untrusted = false;
  const Tree* tree = nullptr;
  std::optional<Error> error{};  // It ends the run.

  bool IsFailedBy(const Diagnostic& diagnostic) const {
    return fail_on != Severity::kOff && diagnostic.severity >= fail_on;
  }
};

// Loads the model, runs its rules, and applies the waivers and the baseline. Safe to call from several threads.
Examined ExamineModel(const RunPlan& plan, const PlannedModel& model, const ModelLoader& load);

// The findings of the `config` family, for each config file of the run.
std::vector<Examined> ExamineConfigs(const RunPlan& plan, const std::vector<Examined>& models);

}  // namespace modellint
