#include "cli/run/examine.h"

#include <exception>
#include <new>
#include <string_view>
#include <utility>

#include "base/unicode.h"
#include "engine/fingerprint.h"
#include "engine/runner.h"

namespace modellint {
namespace {

void ApplyWaivers(const RunPlan& plan, const PlannedModel& model, Examined& examined) {
  if (examined.diagnostics.empty()) return;
  std::vector<const Waiver*> in_force;
  for (const Waiver& waiver : model.config->waivers) {
    if (!waiver.IsExpired(plan.today()) && waiver.CoversModel(model.location)) in_force.push_back(&waiver);
  }
  std::vector<bool> used(in_force.size());
  examined.suppressed += static_cast<int>(std::erase_if(examined.diagnostics, [&](const Diagnostic& diagnostic) {
    bool hidden = false;
    for (size_t i = 0; i < in_force.size(); ++i) {
      if (in_force[i]->Covers(diagnostic)) used[i] = hidden = true;
    }
    return hidden;
  }));
  for (size_t i = 0; i < in_force.size(); ++i) {
    if (used[i]) examined.waivers_used.push_back(in_force[i]);
  }
}

void LoadAndRunRules(const RunPlan& plan, const PlannedModel& planned, const ModelLoader& load, Examined& examined) {
  const Settings settings = plan.command_line().Over(planned.config->SettingsFor(*planned.source, planned.location));
  examined.fail_on = settings.fail_on;
  Result<LoadedModel> loaded = load(*planned.source, settings.model);
  if (!loaded) examined.error = loaded.error();
  if (!loaded || !loaded->model) return;
  Model& model = *loaded->model;
  examined.kind = model.kind();
  const bool compares = plan.kind() == RunKind::kDiff;
  if (compares && !loaded->previous) return;
  model.set_previous(loaded->previous.get());
  examined.diagnostics = RunRules(model, settings);
  for (const RuleSetting& setting : settings.rules) {
    examined.rules_run.push_back(setting.severity != Severity::kOff && setting.rule->compares_models == compares);
  }
  // Taking a large model apart costs a tenth of the run, and the process is about to end.
  static LoadedModel kept_until_exit;
  if (plan.models().size() == 1) kept_until_exit = std::move(*loaded);
}

// An error whatever the config says, since no rule has had its say on the model.
void ReportUnchecked(const ModelSource& source, std::string_view cause, std::string_view help, Examined& examined) {
  examined.kind = examined.kind.value_or(source.kind);
  examined.rules_run.clear();
  examined.diagnostics = {{.rule = "file/unreadable",
                           .message = Escape(fmt::format("the model could not be checked: {}", cause)),
                           .help = std::string(help),
                           .model = source.path,
                           .path = source.file}};
  AddFingerprints(examined.diagnostics);
}

}  // namespace

Examined ExamineModel(const RunPlan& plan, const PlannedModel& model, const ModelLoader& load) {
  Examined examined{.path = model.source->path, .config = model.config};
  try {
    LoadAndRunRules(plan, model, load, examined);
    ApplyWaivers(plan, model, examined);
    if (const Baseline* baseline = plan.BaselineOf(*model.config)) {
      examined.suppressed += baseline->Filter(examined.path, examined.diagnostics);
    }
  } catch (const std::bad_alloc&) {
    ReportUnchecked(*model.source, "there is not enough memory", "give modellint more memory, or pass --jobs 1",
                    examined);
  } catch (const std::exception& error) {
    ReportUnchecked(*model.source, error.what(), "this is a bug in modellint; please report it", examined);
  }
  return examined;
}

}  // namespace modellint
