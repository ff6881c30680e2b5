#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "base/disk.h"
#include "cli/run/examine.h"
#include "engine/runner.h"
#include "rules/config/config.h"

namespace modellint {
namespace {

// Each config that extends a file has its own copy of the file's waivers, so they go by their place.
using WaiverPlace = std::tuple<std::string, int, int>;

WaiverPlace PlaceKeyOf(const Waiver& waiver) { return {waiver.file, waiver.at.line, waiver.at.column}; }

std::set<WaiverPlace> UnusedWaivers(const std::vector<Examined>& models) {
  std::map<const Config*, std::set<size_t>> rules_run;
  for (const Examined& model : models) {
    if (model.config->waivers.empty()) continue;
    std::set<size_t>& run = rules_run[model.config];
    for (size_t i = 0; i < model.rules_run.size(); ++i) {
      if (model.rules_run[i]) run.insert(i);
    }
  }
  std::set<WaiverPlace> unused;
  for (const auto& entry : rules_run) {
    const std::vector<RuleSetting>& rules = entry.first->settings.rules;
    for (const Waiver& waiver : entry.first->waivers) {
      const auto is_waived = [&](size_t i) { return rules[i].rule->GoesBy(waiver.rule); };
      if (std::ranges::any_of(entry.second, is_waived)) unused.insert(PlaceKeyOf(waiver));
    }
  }
  for (const Examined& model : models) {
    for (const Waiver* waiver : model.waivers_used) unused.erase(PlaceKeyOf(*waiver));
  }
  return unused;
}

std::vector<ConfigFinding> FindingsAboutFile(const RunPlan& plan, const Config& config, const std::string& file,
                                             const std::set<WaiverPlace>& unused) {
  std::vector<ConfigFinding> findings;
  const bool is_covered = plan.CoversFolderOf(file);
  for (const Waiver& waiver : config.waivers) {
    if (waiver.file != file) continue;
    if (waiver.IsExpired(plan.today())) {
      findings.push_back(ExpiredWaiver(waiver));
    } else if (is_covered && unused.contains(PlaceKeyOf(waiver))) {
      findings.push_back(UnusedWaiver(waiver));
    }
  }
  for (const PathMention& tied : config.tied_files) {
    if (tied.file != file || Disk().Exists(tied.path) || Disk().Exists(tied.path + ".meta")) continue;
    findings.push_back(MissingTiedFile(file, tied.at, tied.key, tied.written));
  }
  return findings;
}

Examined ExamineConfigFile(const RunPlan& plan, const Config& config, const std::string& file,
                           const std::set<WaiverPlace>& unused) {
  const Settings settings = plan.command_line().Over(config.settings);
  std::deque<Finding> findings;
  // Without tensor data, a waiver may lack its finding only because nobody looked.
  const std::set<WaiverPlace> none;
  for (ConfigFinding& found :
       FindingsAboutFile(plan, config, file, settings.model.depth > ReadDepth::kStructure ? unused : none)) {
    const RuleSetting& setting = *settings.Find(found.rule_id);
    if (setting.severity != Severity::kOff)
      findings.push_back({setting.rule, std::move(found.fault), setting.severity});
  }
  Examined examined{
      .path = file, .config = &config, .fail_on = settings.fail_on, .diagnostics = DiagnosticsAbout(file, findings)};
  if (const Baseline* baseline = plan.BaselineOf(config))
    examined.suppressed = baseline->Filter(file, examined.diagnostics);
  return examined;
}

}  // namespace

std::vector<Examined> ExamineConfigs(const RunPlan& plan, const std::vector<Examined>& models) {
  if (plan.kind() != RunKind::kCheck) return {};
  // A file is judged once: by its own settings if it is a config itself, or else by the first that extends it.
  std::map<std::string, const Config*> judges;
  for (const Config* config : plan.configs()) judges.emplace(config->files.back(), config);
  for (const Config* config : plan.configs()) {
    for (const std::string& file : config->files) judges.emplace(file, config);
  }
  const std::set<WaiverPlace> unused = UnusedWaivers(models);
  std::vector<Examined> examined;
  examined.reserve(judges.size());
  for (const auto& [file, config] : judges) examined.push_back(ExamineConfigFile(plan, *config, file, unused));
  return examined;
}

}  // namespace modellint
