#include "cli/run/run_plan.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/disk.h"
#include "base/path.h"
#include "cli/output_guard.h"
#include "config/locks/locks.h"
#include "report/shard.h"

namespace modellint {
namespace {

ModelSource UnderOtherPath(ModelSource source, const std::string& path) {
  const std::string folder = source.is_folder ? source.path : FolderOf(source.path);
  const std::string inner = folder == "." ? source.file : source.file.substr(JoinPath(folder, "").size());
  source.file = JoinPath(source.is_folder ? path : FolderOf(path), inner);
  source.path = path;
  return source;
}

// Whether anything is left to check. The config's `exclude` does not hold for the rules that another file locks.
bool NarrowIfExcluded(PlannedModel& model) {
  model.is_excluded = model.config->Excludes(model.location);
  if (!model.is_excluded) return true;
  model.only_rules = RulesDespiteExclusion(*model.config, model.location);
  return !model.only_rules.empty();
}

}  // namespace

RunPlan::RunPlan(const Arguments& arguments, RunKind kind, const Tree& tree)
    : arguments_(arguments), kind_(kind), tree_(tree), finder_(ProgramRuleBook(), tree), today_(Today()) {}

Result<std::unique_ptr<RunPlan>> RunPlan::Make(const Arguments& arguments, RunKind kind, const Discovery& targets,
                                               const Tree& tree) {
  std::unique_ptr<RunPlan> plan(new RunPlan(arguments, kind, tree));
  if (const Status found = plan->FindConfigs(targets); !found) return found.error();
  Result<CommandLineSettings> command_line = CommandLineSettings::From(arguments, plan->configs_);
  if (!command_line) return command_line.error();
  plan->command_line_ = std::move(*command_line);
  std::vector<std::string> config_files;
  for (const Config* config : plan->configs_) {
    config_files.insert(config_files.end(), config->files.begin(), config->files.end());
    for (const auto& lock : config->locks)
      config_files.insert(config_files.end(), lock->files.begin(), lock->files.end());
  }
  if (const Status harmless = RefuseHarmfulOutputs(arguments, config_files); !harmless) return harmless.error();
  plan->checked_folders_.emplace(arguments, targets);
  if (const Status read = plan->baselines_.Read(plan->configs_, tree); !read) return read.error();
  if (const Status kept = plan->RefuseWeakenedLocks(); !kept) return kept.error();
  plan->NoteLocksLeftOut();
  return plan;
}

Status RunPlan::FindConfigs(const Discovery& targets) {
  if (const Status chosen = ChooseConfig(arguments_, finder_); !chosen) return chosen.error();
  for (const ModelSource& source : targets.models) {
    if (const Status planned = PlanModel(source); !planned) return planned.error();
  }
  // A config is held to its syntax even where it has no model.
  std::vector<std::string> named = kind_ == RunKind::kCheck ? arguments_.operands : std::vector<std::string>();
  const bool is_listed = !arguments_.files_from.empty() || arguments_.changed;
  if (kind_ == RunKind::kCheck && named.empty() && !is_listed) named = {"."};
  for (const std::string& path : named) {
    const bool is_folder = Disk().IsFolder(path);
    const Result<const Config*> config = finder_.ForFolder(is_folder ? path : FolderOf(path));
    if (!config) return config.error();
    if (is_folder && !arguments_.changed) covered_folders_.push_back(AbsolutePath(path));
  }
  configs_ = finder_.Loaded();
  KeepUnexcluded(targets);
  NoteExcludedFolders(targets);
  return {};
}

Status RunPlan::PlanModel(const ModelSource& source) {
  const Result<const Config*> config = finder_.ForModel(source);
  if (!config) return config.error();
  PlannedModel model{&source, *config, finder_.Locate(source)};
  std::vector<const Override*> applied = OverridesFor(**config, model.location);
  if (!NarrowIfExcluded(model)) {
    ++excluded_;
    return {};
  }
  models_.push_back(std::move(model));

  // A link must not take a model out of the reach of the settings for the link's own path.
  std::set<const Config*> configs = {*config};
  for (const std::string& path : source.other_paths) {
    const ModelSource linked = UnderOtherPath(source, path);
    const Result<const Config*> its_config = finder_.ForModel(linked);
    if (!its_config) return its_config.error();
    PlannedModel again{nullptr, *its_config, finder_.Locate(linked)};
    for (const Override* entry : OverridesFor(*again.config, again.location)) {
      if (std::ranges::count(applied, entry) > 0) continue;
      applied.push_back(entry);
      for (const RuleEntry& rule : entry->rules) again.only_rules.push_back(rule.name);
      if (entry->runtime) again.only_rules.emplace_back("tflite");
    }
    const bool has_own_overrides = !again.only_rules.empty();
    if (!NarrowIfExcluded(again)) continue;
    const bool has_other_config = configs.insert(again.config).second;
    if (has_other_config && !again.is_excluded) again.only_rules.clear();
    if (!has_other_config && !has_own_overrides) continue;
    again.source = &linked_sources_.emplace_back(linked);
    models_.push_back(std::move(again));
  }
  return {};
}

std::vector<const Override*> RunPlan::OverridesFor(const Config& config, const GlobTarget& location) {
  std::vector<const Override*> matching = config.OverridesFor(location);
  for (const auto& lock : config.locks) {
    for (const Override* entry : lock->OverridesFor(location)) {
      if (LocksAnyOf(*lock, *entry)) matching.push_back(entry);
    }
  }
  for (const Override* entry : matching) matched_overrides_.insert(PlaceKeyOf(*entry));
  return matching;
}

void RunPlan::KeepUnexcluded(const Discovery& targets) {
  skipped_ = targets.skipped;
  for (const Unchecked& file : targets.unchecked) {
    const ModelSource source{.path = file.path};
    // A broken config that governs no model does not end the run.
    const Result<const Config*> config = finder_.ForModel(source);
    if (!config || !(*config)->Excludes(finder_.Locate(source))) {
      unchecked_.push_back(file);
    } else if (skipped_ > 0) {  // Only one shard counts them.
      --skipped_;
      ++excluded_;
    }
  }
}

// An override may be for a model that lies in one.
void RunPlan::NoteExcludedFolders(const Discovery& targets) {
  const std::optional<Shard> shard = Shard::Parse(arguments_.shard);
  if (!shard || shard->number == 1) excluded_folders_ = static_cast<int>(targets.narrowed.size());
  for (const std::string& folder : targets.narrowed) {
    const Result<const Config*> config = finder_.ForFolder(folder);
    if (!config) continue;
    const GlobTarget location = finder_.Locate({.path = folder, .is_folder = true});
    for (const Override* entry : (*config)->All(&ConfigFile::overrides)) {
      if (std::ranges::any_of(entry->paths, [&](const Glob& glob) { return glob.MayMatchIn(location); }))
        matched_overrides_.insert(PlaceKeyOf(*entry));
    }
  }
}

bool RunPlan::CoversFolderOf(const std::string& file) const {
  const std::string folder = AbsolutePath(FolderOf(file));
  return std::ranges::any_of(covered_folders_, [&](const std::string& covered) { return IsWithin(folder, covered); });
}

Status RunPlan::RefuseWeakenedLocks() const {
  for (const PlannedModel& model : models_) {
    if (Status kept = RefuseWeakening(*model.config, &model.location); !kept) return kept;
    if (Status kept = baselines_.RefuseLockedFindings(*model.config, model.source->path, &model.location); !kept)
      return kept;
  }
  for (const Config* config : configs_) {
    if (Status kept = baselines_.RefuseLockedFindings(*config, config->file(), nullptr); !kept) return kept;
  }
  return {};
}

void RunPlan::NoteLocksLeftOut() {
  std::set<const Config*> locks;
  for (const PlannedModel& model : models_) {
    for (const Config* lock : model.config->LockingConfigs()) locks.insert(lock);
  }
  for (const Config* lock : locks)
    std::ranges::move(command_line_->LockedRulesLeftOut(*lock, kind_ == RunKind::kDiff),
                      std::back_inserter(unchecked_));
}

}  // namespace modellint
