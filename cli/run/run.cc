#include "cli/run/run.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/parallel.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/run/examine.h"
#include "cli/run/excluded_folders.h"
#include "cli/run/run_plan.h"
#include "cli/run/write_baseline.h"
#include "engine/fold.h"
#include "engine/runner.h"
#include "report/wording.h"

namespace modellint {
namespace {

std::vector<Examined> ExamineModels(const RunPlan& plan, const ModelLoader& load, bool quiet) {
  std::vector<Examined> examined(plan.models().size());
  Progress progress(examined.size(), quiet);
  ParallelFor(examined.size(), [&](size_t i) {
    examined[i] = ExamineModel(plan, plan.models()[i], load);
    progress.Advance();
  });
  return examined;
}

// Adds the models, and the configs, to a result that has what was passed over.
void AddToResult(const RunPlan& plan, std::vector<Examined> all, RunResult& result) {
  std::ranges::stable_sort(all, {}, &Examined::path);
  std::map<std::string, const Rule*> rules;
  if (plan.is_shard()) result.sharded_entries.emplace();
  for (Examined& examined : all) {
    if (examined.kind) {
      result.models.push_back({examined.path, std::string(*examined.kind), examined.suppressed, examined.not_compared,
                               std::move(examined.values)});
      FoldSharedCauses(examined.diagnostics);
      plan.checked_folders().WithholdOutsideText(*examined.tree, examined.is_untrusted, examined.diagnostics);
    }
    result.suppressed += examined.suppressed;
    for (ShardedEntry& entry : examined.sharded_entries) result.sharded_entries->push_back(std::move(entry));
    for (Diagnostic& diagnostic : examined.diagnostics) {
      result.failed |= examined.IsFailedBy(diagnostic);
      if (!rules.contains(diagnostic.rule))
        rules[diagnostic.rule] = examined.config->settings.Find(diagnostic.rule)->rule;
      result.diagnostics.push_back(std::move(diagnostic));
    }
  }
  for (const auto& entry : rules) result.rules.push_back(TextOf(*entry.second));
}

// Takes what turned out to be no model out of `all`.
RunResult PassedOver(const RunPlan& plan, std::vector<Examined>& all) {
  RunResult result;
  result.unchecked = plan.unchecked();
  for (const Examined& examined : all)
    result.unchecked.insert(result.unchecked.end(), examined.unchecked.begin(), examined.unchecked.end());
  std::ranges::sort(result.unchecked);
  result.unchecked.erase(std::unique(result.unchecked.begin(), result.unchecked.end()), result.unchecked.end());
  result.skipped = plan.skipped() + static_cast<int>(std::erase_if(all, [](const Examined& one) { return !one.kind; }));
  result.excluded = plan.excluded() + plan.excluded_folders();
  return result;
}

Error NoModelFound(const Arguments& arguments, const RunResult& result) {
  const std::string where = arguments.operands.empty() ? "" : " in " + QuotedList(arguments.operands);
  const std::string others =
      result.skipped == 0 ? "" : fmt::format(" ({} no model)", Counted(result.skipped, "file is", "files are"));
  return {std::string(Trim(fmt::format("no model found{}{}; pass --allow-empty if that is fine\n{}", where, others,
                                       UncheckedLines(result))))};
}

// A gate on a warm start must not pass for want of anything to compare.
Status RequireWarmStartCompared(const Arguments& arguments, const std::vector<Examined>& all) {
  const auto has_say = [](const Examined& examined) {
    return examined.compared_warm_start ||
           std::ranges::count(examined.diagnostics, Severity::kError, &Diagnostic::severity) > 0;
  };
  if (arguments.checkpoint.empty() || !arguments.shard.empty() || std::ranges::any_of(all, has_say)) return {};
  return Fail(
      "--checkpoint: nothing was compared with '{}'; name another model that has variables or weights, "
      "and leave the `saver` rules on",
      arguments.checkpoint);
}

}  // namespace

Result<RunResult> JudgeModels(const Arguments& arguments, RunKind kind, const Discovery& targets,
                              const ModelLoader& load, const Tree& configs) {
  const Result<std::unique_ptr<RunPlan>> made = RunPlan::Make(arguments, kind, targets, configs);
  if (!made) return made.error();
  const RunPlan& plan = **made;
  if (!arguments.write_baseline.empty()) {
    // Before the run, which may be long.
    if (const Result<Baseline> earlier = BaselineToUpdate(arguments.write_baseline); !earlier) return earlier.error();
  }

  std::vector<Examined> all = ExamineModels(plan, load, arguments.quiet);
  for (const Examined& examined : all) {
    if (examined.error) return *examined.error;
  }
  RunResult result = PassedOver(plan, all);
  const bool may_be_empty = arguments.allow_empty || plan.is_shard() || plan.excluded() > 0;
  if (kind == RunKind::kCheck && all.empty() && !may_be_empty && !NarrowedFoldersHoldModel(targets))
    return NoModelFound(arguments, result);
  if (const Status compared = RequireWarmStartCompared(arguments, all); !compared) return compared.error();

  std::ranges::move(ExamineConfigs(plan, all), std::back_inserter(all));
  if (!arguments.write_baseline.empty()) {
    if (const Status written = WriteBaseline(arguments, plan, all); !written) return written.error();
  }
  AddToResult(plan, std::move(all), result);
  return result;
}

Result<Outcome> RunOverModels(const Arguments& arguments, RunKind kind, const Discovery& targets,
                              const ModelLoader& load, const Tree& configs) {
  const Result<RunResult> result = JudgeModels(arguments, kind, targets, load, configs);
  if (!result) return result.error();
  return EmitReports(*result, arguments);
}

Result<LoadedModel> LoadAlone(const ModelSource& source, const ModelOptions& options) {
  return LoadedModel{.model = Model::Load(source, options)};
}

}  // namespace modellint
