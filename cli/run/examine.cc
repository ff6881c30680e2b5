#include "cli/run/examine.h"

#include <algorithm>
#include <exception>
#include <functional>
#include <new>
#include <string_view>
#include <utility>

#include "base/text.h"
#include "base/unicode.h"
#include "cli/run/bulk_files.h"
#include "cli/run/suppress.h"
#include "engine/fingerprint.h"
#include "engine/runner.h"
#include "model/weights/compare_values.h"
#include "rules/saver/warm_start.h"

namespace modellint {
namespace {

bool NeedsValues(const RunPlan& plan, const Settings& settings) {
  const auto needs_them = [&](const RuleSetting& setting) {
    return setting.rule->opens_values && setting.severity != Severity::kOff && !setting.options.values.empty() &&
           setting.rule->compares_models == (plan.kind() == RunKind::kDiff);
  };
  return !plan.arguments().no_weights && ((plan.kind() == RunKind::kDiff && plan.arguments().values) ||
                                          std::ranges::any_of(settings.rules, needs_them));
}

Settings SettingsOf(const RunPlan& plan, const PlannedModel& planned) {
  Settings settings = plan.command_line().Over(planned.config->SettingsFor(*planned.source, planned.location));
  settings.model.checked_folders = plan.checked_folders().ToRead(settings);
  if (plan.kind() == RunKind::kCheck) settings.model.shared = &plan.shared_values();
  settings.model.opens_values = NeedsValues(plan, settings);
  if (planned.only_rules.empty()) return settings;
  for (RuleSetting& setting : settings.rules) {
    if (planned.is_excluded && setting.rule->reports_unreadable) continue;
    if (!IsNamedIn(planned.only_rules, setting.rule->id)) setting.severity = Severity::kOff;
  }
  return settings;
}

void NoteValueChanges(const Model& model, Examined& examined) {
  examined.values = ValueChangesOf(model);
  if (examined.values->unreadable.empty()) return;
  examined.unchecked.push_back(
      {examined.path, fmt::format("the values of {} cannot be read", QuotedList(examined.values->unreadable))});
}

void LoadAndRunRules(const RunPlan& plan, const PlannedModel& planned, const ModelLoader& load, Examined& examined) {
  const Settings settings = SettingsOf(plan, planned);
  examined.fail_on = settings.fail_on;
  examined.is_untrusted = IsUntrusted(settings);
  Result<LoadedModel> loaded = load(*planned.source, settings.model);
  if (!loaded) {
    examined.error = loaded.error();
    return;
  }
  if (!loaded->model) {
    if (std::string why = WhySkipped(*planned.source); !why.empty())
      examined.unchecked.push_back({examined.path, std::move(why)});
    return;
  }
  Model& model = *loaded->model;
  examined.kind = model.kind();

  const bool compares = plan.kind() == RunKind::kDiff;
  if (compares && !loaded->previous) {
    examined.not_compared = true;
    examined.unchecked.push_back(
        {examined.path, loaded->why_not_compared.empty() ? "it is new" : loaded->why_not_compared});
    return;
  }
  model.set_previous(loaded->previous.get());
  examined.diagnostics = RunRules(model, settings, &examined.unchecked);
  for (const RuleSetting& setting : settings.rules) {
    examined.rules_run.push_back(setting.severity != Severity::kOff && setting.rule->compares_models == compares);
  }
  examined.is_unreadable = std::ranges::any_of(examined.diagnostics, [&](const Diagnostic& diagnostic) {
    return settings.Find(diagnostic.rule)->rule->reports_unreadable;
  });
  if (compares && plan.arguments().values && !model.WhyNotComparable()) NoteValueChanges(model, examined);
  examined.compared_warm_start = !compares && ComparesWarmStart(model, settings);
  // Taking a large model apart costs a tenth of the run, and the process is about to end.
  static LoadedModel kept_until_exit;
  if (plan.models().size() == 1) kept_until_exit = std::move(*loaded);
}

// An excluded model need not be whole, but one that the locked rules could not read must not seem to have passed them.
void ListUnreadableAsUnchecked(const PlannedModel& model, Examined& examined) {
  const auto is_unlocked = [&](const Diagnostic& diagnostic) { return !IsNamedIn(model.only_rules, diagnostic.rule); };
  const auto first = std::ranges::find_if(examined.diagnostics, is_unlocked);
  if (first == examined.diagnostics.end()) return;
  examined.unchecked.push_back(
      {examined.path, fmt::format("it is excluded, and the locked rules cannot read all of it ({})", first->rule)});
  std::erase_if(examined.diagnostics, is_unlocked);
}

// The other findings could quote what the link leads to.
void KeepOnlyOutsideLinks(Examined& examined) {
  const auto is_link = [](const Diagnostic& diagnostic) {
    return diagnostic.rule == kOutsideLinkRule && diagnostic.severity == Severity::kError;
  };
  if (std::ranges::none_of(examined.diagnostics, is_link)) return;
  // The link's finding takes the place of a locked one, and so its lock.
  for (const Diagnostic& diagnostic : examined.diagnostics) {
    const RuleHold* hold = examined.HoldOn(diagnostic.rule);
    if (hold == nullptr || examined.HoldOn(kOutsideLinkRule) != nullptr) continue;
    examined.holds.emplace_back(RuleHold(*hold)).rule_id = kOutsideLinkRule;
  }
  std::erase_if(examined.diagnostics, std::not_fn(is_link));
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
  MarkBulkFiles(source, examined.diagnostics);
}

}  // namespace

Examined ExamineModel(const RunPlan& plan, const PlannedModel& model, const ModelLoader& load) {
  Examined examined{.path = model.source->path, .config = model.config, .tree = model.source->tree};
  try {
    LoadAndRunRules(plan, model, load, examined);
    if (model.is_excluded) ListUnreadableAsUnchecked(model, examined);
    NoteLocks(plan, &model.location, examined);
    ApplyWaivers(plan, model.location, examined);
    KeepOnlyOutsideLinks(examined);
    examined.suppressed += ApplyBaselines(plan, examined, examined.diagnostics);
    MarkBulkFiles(*model.source, examined.diagnostics);
  } catch (const std::bad_alloc&) {
    ReportUnchecked(*model.source, "there is not enough memory", "give modellint more memory, or pass --jobs 1",
                    examined);
  } catch (const std::exception& error) {
    ReportUnchecked(*model.source, error.what(), "this is a bug in modellint; please report it", examined);
  }
  return examined;
}

}  // namespace modellint
