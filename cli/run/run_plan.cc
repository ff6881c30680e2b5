#include "cli/run/run_plan.h"

#include <algorithm>
#include <utility>

#include "base/disk.h"
#include "base/path.h"

namespace modellint {

RunPlan::RunPlan(const Arguments& arguments, RunKind kind)
    : arguments_(arguments), kind_(kind), finder_(ProgramRuleBook()), today_(Today()) {}

Result<std::unique_ptr<RunPlan>> RunPlan::Make(const Arguments& arguments, RunKind kind, const Discovery& targets) {
  std::unique_ptr<RunPlan> plan(new RunPlan(arguments, kind));
  if (const Status found = plan->FindConfigs(targets); !found) return found.error();
  Result<CommandLineSettings> command_line = CommandLineSettings::From(arguments, plan->configs_);
  if (!command_line) return command_line.error();
  plan->command_line_ = std::move(*command_line);
  if (const Status read = plan->ReadBaselines(); !read) return read.error();
  return plan;
}

Status RunPlan::FindConfigs(const Discovery& targets) {
  if (const Status chosen = ChooseConfig(arguments_, finder_); !chosen) return chosen.error();
  for (const ModelSource& source : targets.models) {
    const Result<const Config*> config = finder_.ForModel(source);
    if (!config) return config.error();
    GlobTarget location = finder_.Locate(source);
    if ((*config)->Excludes(location)) {
      excludes_some_ = true;
    } else {
      models_.push_back({&source, *config, std::move(location)});
    }
  }

  // A config is held to its syntax even where it has no model.
  std::vector<std::string> named = kind_ == RunKind::kCheck ? arguments_.operands : std::vector<std::string>();
  const bool is_listed = !arguments_.files_from.empty() || arguments_.changed;
  if (kind_ == RunKind::kCheck && named.empty() && !is_listed) named = {"."};
  for (const std::string& path : named) {
    const bool is_folder = Disk().IsFolder(path);
    const Result<const Config*> config = finder_.ForFolder(is_folder ? path : FolderOf(path));
    if (!config) return config.error();
    if (is_folder && arguments_.shard.empty() && !arguments_.changed) covered_folders_.push_back(AbsolutePath(path));
  }
  configs_ = finder_.Loaded();
  return {};
}

bool RunPlan::CoversFolderOf(const std::string& file) const {
  const std::string folder = AbsolutePath(FolderOf(file));
  return std::ranges::any_of(covered_folders_, [&](const std::string& covered) { return IsWithin(folder, covered); });
}

std::string RunPlan::BaselinePathOf(const Config* config) const {
  if (!arguments_.write_baseline.empty()) return "";
  if (!arguments_.baseline.empty()) return arguments_.baseline;
  return config != nullptr && config->baseline ? config->baseline->path : "";
}

Status RunPlan::ReadBaselines() {
  std::vector<const Config*> askers = {nullptr};
  askers.insert(askers.end(), configs_.begin(), configs_.end());
  for (const Config* config : askers) {
    const std::string path = BaselinePathOf(config);
    if (path.empty() || baselines_.contains(path)) continue;
    Result<Baseline> baseline = Baseline::Read(path);
    if (baseline) {
      baselines_.emplace(path, std::move(*baseline));
      continue;
    }
    const std::string where =
        config == nullptr ? "" : fmt::format("{}:{}: ", config->baseline->file, config->baseline->at.line);
    return Fail("{}{}; `modellint check --write-baseline {}` writes a new one", where, baseline.error().message, path);
  }
  return {};
}

const Baseline* RunPlan::BaselineOf(const Config& config) const {
  const auto found = baselines_.find(BaselinePathOf(&config));
  return found == baselines_.end() ? nullptr : &found->second;
}

}  // namespace modellint
