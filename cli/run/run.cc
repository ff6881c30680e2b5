#include "cli/run/run.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/disk.h"
#include "base/parallel.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/run/examine.h"
#include "cli/run/run_plan.h"
#include "engine/fold.h"
#include "engine/runner.h"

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

// What this run has not looked at stays as it is recorded, so that a partial run loses nothing.
Baseline BaselineToUpdate(const std::string& path) {
  Result<Baseline> earlier = Disk().IsFile(path) ? Baseline::Read(path) : Baseline(path);
  return earlier ? std::move(*earlier) : Baseline(path);
}

// Moves all diagnostics into the baseline.
Status WriteBaseline(const Arguments& arguments, const RunPlan& plan, std::vector<Examined>& all) {
  Baseline baseline = BaselineToUpdate(arguments.write_baseline);
  int64_t recorded = 0;
  for (Examined& examined : all) {
    const bool is_whole =
        !arguments.no_weights && (examined.kind ? !examined.rules_run.empty() : plan.CoversFolderOf(examined.path));
    baseline.Record(examined.path, examined.diagnostics, [&](std::string_view rule_id) {
      const RuleSetting* setting = examined.config->settings.Find(rule_id);
      const bool compares = setting != nullptr && setting->rule->compares_models;
      return is_whole && compares == (plan.kind() == RunKind::kDiff) && plan.command_line().Admits(rule_id);
    });
    const auto count = static_cast<int>(std::exchange(examined.diagnostics, {}).size());
    examined.suppressed += count;
    recorded += count;
  }
  baseline.ForgetOthersBelow(plan.covered_folders());
  if (const Status written = WriteOutputFile(arguments.write_baseline, baseline.ToText()); !written)
    return written.error();
  if (!arguments.quiet)
    PrintNotice(fmt::format("recorded {} in {}", Counted(recorded, "finding"), arguments.write_baseline));
  return {};
}

RunResult ResultOf(std::vector<Examined> all, int skipped) {
  std::ranges::stable_sort(all, {}, &Examined::path);
  RunResult result;
  result.skipped = skipped;
  std::map<std::string, const Rule*> rules;
  for (Examined& examined : all) {
    if (examined.kind) result.models.push_back({examined.path, std::string(*examined.kind), examined.suppressed});
    result.suppressed += examined.suppressed;
    FoldSharedCauses(examined.diagnostics);
    for (Diagnostic& diagnostic : examined.diagnostics) {
      result.failed |= examined.fail_on != Severity::kOff && diagnostic.severity >= examined.fail_on;
      if (!rules.contains(diagnostic.rule))
        rules[diagnostic.rule] = examined.config->settings.Find(diagnostic.rule)->rule;
      result.diagnostics.push_back(std::move(diagnostic));
    }
  }
  for (const auto& entry : rules) result.rules.push_back(TextOf(*entry.second));
  return result;
}

Error NoModelFound(const Arguments& arguments, int skipped) {
  const std::string where = arguments.operands.empty() ? "" : " in " + QuotedList(arguments.operands);
  const std::string others =
      skipped == 0 ? "" : fmt::format(" ({} no model)", Counted(skipped, "file is", "files are"));
  return Fail("no model found{}{}; pass --allow-empty if that is fine", where, others);
}

}  // namespace

Result<Outcome> RunOverModels(const Arguments& arguments, RunKind kind, const Discovery& targets,
                              const ModelLoader& load) {
  const Result<std::unique_ptr<RunPlan>> made = RunPlan::Make(arguments, kind, targets);
  if (!made) return made.error();
  const RunPlan& plan = **made;

  std::vector<Examined> all = ExamineModels(plan, load, arguments.quiet);
  for (const Examined& examined : all) {
    if (examined.error) return *examined.error;
  }
  const int skipped =
      targets.skipped + static_cast<int>(std::erase_if(all, [](const Examined& one) { return !one.kind; }));
  const bool may_be_empty = arguments.allow_empty || !arguments.shard.empty() || plan.excludes_some();
  if (kind == RunKind::kCheck && all.empty() && !may_be_empty) return NoModelFound(arguments, skipped);

  std::ranges::move(ExamineConfigs(plan, all), std::back_inserter(all));
  if (!arguments.write_baseline.empty()) {
    if (const Status written = WriteBaseline(arguments, plan, all); !written) return written.error();
  }
  return EmitReports(ResultOf(std::move(all), skipped), arguments);
}

}  // namespace modellint
