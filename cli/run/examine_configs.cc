#include <algorithm>
#include <deque>
#include <iterator>
#include <map>
#include <set>

#include "base/disk.h"
#include "base/path.h"
#include "cli/run/examine.h"
#include "cli/run/suppress.h"
#include "engine/runner.h"
#include "formats/archive/archive_tree.h"
#include "rules/config/config.h"

namespace modellint {
namespace {

// Whether each was used. A waiver whose rule did not run is left out.
using EntryUses = std::map<EntryPlace, bool>;

EntryUses UsesOfEntries(const RunPlan& plan, const std::vector<Examined>& models) {
  std::map<const Config*, std::vector<bool>> rules_run;
  for (const Examined& model : models) {
    std::vector<bool>& run = rules_run[model.config];
    run.resize(model.config->settings.rules.size());
    for (size_t i = 0; i < model.rules_run.size(); ++i) run[i] = run[i] || model.rules_run[i];
  }
  // The ids and families that ran under any config that holds the file.
  std::map<const ConfigFile*, std::set<std::string_view>> names_run;
  for (const Config* config : plan.configs()) {
    const std::vector<bool>& run = rules_run[config];
    for (const auto& file : config->stated) {
      std::set<std::string_view>& names = names_run[file.get()];
      for (size_t i = 0; i < run.size() && !file->waivers.empty(); ++i) {
        if (run[i]) names.insert({config->settings.rules[i].rule->id, config->settings.rules[i].rule->family()});
      }
    }
  }
  EntryUses uses;
  for (const auto& [file, names] : names_run) {
    for (const Waiver& waiver : file->waivers) {
      if (names.contains(waiver.rule)) uses.emplace(PlaceKeyOf(waiver), false);
    }
    for (const Override& entry : file->overrides) uses[PlaceKeyOf(entry)] |= plan.HasMatch(entry);
  }
  for (const Examined& model : models) {
    for (const Waiver* waiver : model.waivers_used) uses[PlaceKeyOf(*waiver)] = true;
  }
  return uses;
}

// What one shard can tell as well as a whole run.
std::vector<ConfigFinding> PlainFindings(const RunPlan& plan, const Config& config, const std::string& file) {
  std::vector<ConfigFinding> findings;
  const ConfigFile* stated = config.Stated(file);
  // The end of a lock's waiver brings findings back also where its file is not extended.
  if (stated == nullptr) {
    const Config& lock = **std::ranges::find_if(config.locks, [&](const auto& one) { return one->Stated(file); });
    for (const Waiver& waiver : lock.Stated(file)->waivers) {
      if (waiver.IsExpired(plan.today()) && LocksAnyOf(lock, waiver.rule)) findings.push_back(ExpiredWaiver(waiver));
    }
    return findings;
  }
  for (const Waiver& waiver : stated->waivers) {
    if (waiver.IsExpired(plan.today())) findings.push_back(ExpiredWaiver(waiver));
  }
  const ArchiveTree files(Disk());
  for (const PathMention& tied : stated->tied_files) {
    if (files.Exists(tied.path) || files.Exists(tied.path + ".meta")) continue;
    findings.push_back(MissingTiedFile(file, tied.at, tied.key, tied.written));
  }
  if (const auto rivals = ConfigFilesIn(FolderOf(file)); !rivals.empty() && rivals.front() == file) {
    for (const std::string& other : rivals) {
      if (std::ranges::count(config.files, other) == 0) findings.push_back(UnreadConfig(file, NameOf(other)));
    }
  }
  return findings;
}

// The findings that the file's waivers and overrides get if they are unused: of those that were, or of the others.
std::vector<ConfigFinding> FindingsIfUnused(const RunPlan& plan, const Config& config, const std::string& file,
                                            const EntryUses& uses, bool used) {
  std::vector<ConfigFinding> findings;
  const ConfigFile* stated = config.Stated(file);
  if (stated == nullptr || !plan.CoversFolderOf(file)) return findings;
  const auto counts = [&](const auto& entry) {
    const auto use = uses.find(PlaceKeyOf(entry));
    return use != uses.end() && use->second == used;
  };
  // Without tensor data, a waiver may lack its finding only because nobody looked.
  const bool has_looked = plan.command_line().Over(config.settings).model.depth > ReadDepth::kStructure;
  for (const Waiver& waiver : stated->waivers) {
    if (has_looked && counts(waiver) && !waiver.IsExpired(plan.today())) findings.push_back(UnusedWaiver(waiver));
  }
  for (const Override& entry : stated->overrides) {
    // A shared policy file addresses folders that some of its users lack.
    const bool is_for_others = file != config.files.back() && std::ranges::all_of(entry.paths, [](const Glob& glob) {
                                 return glob.text().starts_with("**/");
                               });
    if (!is_for_others && counts(entry)) findings.push_back(UnusedOverride(file, entry.at, entry.paths));
  }
  return findings;
}

Examined ExamineConfigFile(const RunPlan& plan, const Config& config, const std::string& file, const EntryUses& uses) {
  const Settings settings = plan.command_line().Over(config.settings);
  const auto diagnose = [&](std::vector<ConfigFinding> all) {
    std::deque<Finding> findings;
    for (ConfigFinding& found : all) {
      const RuleSetting& setting = *settings.Find(found.rule_id);
      if (setting.severity != Severity::kOff)
        findings.push_back({setting.rule, std::move(found.fault), setting.severity});
    }
    return DiagnosticsAbout(file, findings);
  };

  Examined examined{.path = file, .config = &config, .fail_on = settings.fail_on};
  std::vector<ConfigFinding> findings = PlainFindings(plan, config, file);
  if (!plan.is_shard())
    std::ranges::move(FindingsIfUnused(plan, config, file, uses, false), std::back_inserter(findings));
  examined.diagnostics = diagnose(std::move(findings));
  NoteLocks(plan, nullptr, examined);
  examined.suppressed = ApplyBaselines(plan, examined, examined.diagnostics);
  if (!plan.is_shard()) return examined;

  for (const bool used : {false, true}) {
    std::vector<Diagnostic> diagnostics = diagnose(FindingsIfUnused(plan, config, file, uses, used));
    ApplyBaselines(plan, examined, diagnostics);
    for (Diagnostic& diagnostic : diagnostics) {
      const RuleText rule = TextOf(*settings.Find(diagnostic.rule)->rule);
      examined.sharded_entries.push_back({used, examined.IsFailedBy(diagnostic), std::move(diagnostic), rule});
    }
  }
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
  for (const Config* config : plan.configs()) {
    for (const auto& lock : config->locks) {
      for (const std::string& file : lock->files) judges.emplace(file, config);
    }
  }
  const EntryUses uses = UsesOfEntries(plan, models);
  std::vector<Examined> examined;
  examined.reserve(judges.size());
  for (const auto& [file, config] : judges) examined.push_back(ExamineConfigFile(plan, *config, file, uses));
  return examined;
}

}  // namespace modellint
