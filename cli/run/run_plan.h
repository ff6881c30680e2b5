#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "base/result.h"
#include "base/shared_values.h"
#include "cli/arguments.h"
#include "cli/run/baselines.h"
#include "cli/run/configs.h"
#include "cli/run/outside.h"
#include "cli/run/run.h"
#include "config/finder.h"

namespace modellint {

// A file's waivers and overrides go by their place, which all that extend the file or are bound by it agree on.
using EntryPlace = std::tuple<std::string, int, int>;

template <typename Entry>
EntryPlace PlaceKeyOf(const Entry& entry) {
  return {entry.file, entry.at.line, entry.at.column};
}

struct PlannedModel {
  const ModelSource* source;
  const Config* config;
  GlobTarget location;
  // For a model that is checked again under a link to it: the rules and families that overrides set for that path
  // alone.
  std::vector<std::string> only_rules{};
  bool is_excluded = false;  // Then `only_rules` are the locked ones.
};

// All that is settled before the first model is read, so that a mistake in it ends the run at once.
class RunPlan {
 public:
  // Configs and baselines are read from `tree`. It, the arguments and the targets must outlive the plan.
  static Result<std::unique_ptr<RunPlan>> Make(const Arguments& arguments, RunKind kind, const Discovery& targets,
                                               const Tree& tree);

  const Arguments& arguments() const { return arguments_; }
  RunKind kind() const { return kind_; }
  // Without the excluded ones.
  const std::vector<PlannedModel>& models() const { return models_; }
  int excluded() const { return excluded_; }
  // Those that were not searched. Only the first shard counts them.
  int excluded_folders() const { return excluded_folders_; }
  // What discovery passed over, without the excluded files.
  int skipped() const { return skipped_; }
  const std::vector<Unchecked>& unchecked() const { return unchecked_; }
  bool HasMatch(const Override& entry) const { return matched_overrides_.contains(PlaceKeyOf(entry)); }
  const CheckedFolders& checked_folders() const { return *checked_folders_; }
  bool is_shard() const { return !arguments_.shard.empty(); }
  const std::vector<const Config*>& configs() const { return configs_; }
  const CommandLineSettings& command_line() const { return *command_line_; }
  // Those in which every model is checked, by this run or by all shards together. Absolute.
  const std::vector<std::string>& covered_folders() const { return covered_folders_; }
  // Whether the folder of this file is in one of them.
  bool CoversFolderOf(const std::string& file) const;
  const std::string& today() const { return today_; }

  const RunBaselines& baselines() const { return baselines_; }
  SharedValues& shared_values() const { return shared_values_; }

 private:
  RunPlan(const Arguments& arguments, RunKind kind, const Tree& tree);

  Status FindConfigs(const Discovery& targets);
  Status PlanModel(const ModelSource& source);
  // The overrides that match, which are noted as used.
  std::vector<const Override*> OverridesFor(const Config& config, const GlobTarget& location);
  void KeepUnexcluded(const Discovery& targets);
  void NoteExcludedFolders(const Discovery& targets);
  Status RefuseWeakenedLocks() const;
  void NoteLocksLeftOut();

  const Arguments& arguments_;
  RunKind kind_;
  const Tree& tree_;
  ConfigFinder finder_;
  std::vector<PlannedModel> models_;
  std::deque<ModelSource> linked_sources_;
  int excluded_ = 0;
  int excluded_folders_ = 0;
  int skipped_ = 0;
  std::vector<Unchecked> unchecked_;
  std::set<EntryPlace> matched_overrides_;
  std::optional<CheckedFolders> checked_folders_;
  std::vector<const Config*> configs_;
  std::optional<CommandLineSettings> command_line_;
  std::vector<std::string> covered_folders_;
  RunBaselines baselines_{arguments_};
  std::string today_;
  mutable SharedValues shared_values_;
};

}  // namespace modellint
