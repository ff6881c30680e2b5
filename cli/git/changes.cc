#include "cli/git/changes.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <set>
#include <utility>

#include "base/disk.h"
#include "base/path.h"
#include "cli/git/config_inputs.h"
#include "cli/git/git.h"
#include "cli/run/configs.h"
#include "config/finder.h"
#include "formats/formats.h"
#include "formats/tensorflow/checkpoint/checkpoint_names.h"

namespace modellint {
namespace {

// pre-commit passes no deleted file. It sets these variables when it looks at a range of commits, as before a push.
Result<std::vector<std::string>> DeletedPaths() {
  std::vector<std::string> command = {"diff", "--name-only", "-z", "--relative", "--no-renames", "--diff-filter=D"};
  const char* from = std::getenv("PRE_COMMIT_FROM_REF");
  const char* to = std::getenv("PRE_COMMIT_TO_REF");
  if (from == nullptr || to == nullptr) {
    command.emplace_back("--cached");
    return ListWithGit(command);
  }
  command.insert(command.end(), {"--end-of-options", fmt::format("{}...{}", from, to)});
  if (auto since_fork = ListWithGit(command)) return since_fork;
  command.back() = fmt::format("{}..{}", from, to);  // A shallow clone may have no common ancestor.
  return ListWithGit(command);
}

// Those that the change deletes are among them.
std::set<std::string> ConfigsInPlay(const std::vector<std::string>& tracked, const std::set<std::string>& changed,
                                    const Arguments& arguments) {
  std::set<std::string> configs;
  if (!arguments.config.empty()) configs.insert(DisplayPath(arguments.config));
  if (!arguments.config.empty() || arguments.no_config) return configs;
  const auto is_config = [](const std::string& path) { return IsConfigFileName(NameOf(path)); };
  std::ranges::copy_if(tracked, std::inserter(configs, configs.end()), is_config);
  std::ranges::copy_if(changed, std::inserter(configs, configs.end()), is_config);
  return configs;
}

bool IsBelowFolder(const std::string& path, const std::string& folder) {
  return AbsolutePath(path).starts_with(AbsolutePath(folder) + "/");
}

class AffectedModels {
 public:
  AffectedModels(std::set<std::string> changed, const Arguments& arguments)
      : changed_(std::move(changed)), arguments_(arguments), paths_(changed_.begin(), changed_.end()) {}

  Status AddThrough(const std::string& config) {
    if (!Disk().Exists(config)) return changed_.contains(config) ? AddGovernedBy(config) : Status();
    const ConfigInputs inputs = InputsOf(config);
    for (const auto& [input, model] : inputs.links) {
      if (Touches(input)) paths_.push_back(model);
    }
    const auto has_changed = [&](const std::string& file) { return changed_.contains(file); };
    if (!has_changed(config) && std::ranges::none_of(inputs.files, has_changed)) return {};
    if (inputs.error && !IsIgnored(config)) return *inputs.error;
    return AddGovernedBy(config);
  }

  const std::vector<std::string>& paths() const { return paths_; }

 private:
  // `input` is a file, a folder or a checkpoint prefix.
  bool Touches(const std::string& input) const {
    const std::string prefix = CheckpointPrefixOf(Disk(), input);
    const std::string folder = input + "/";
    return std::ranges::any_of(changed_, [&](const std::string& path) {
      return path.starts_with(folder) || (path.starts_with(prefix) && CheckpointPrefixOf(Disk(), path) == prefix);
    });
  }

  // Such as one inside a SavedModel.
  bool IsIgnored(const std::string& config) {
    return arguments_.config.empty() && finder_.FileForModel({.path = config}) != config;
  }

  // The models in the config's folder that have no nearer one. If it was deleted, they are those that it governed.
  Status AddGovernedBy(const std::string& config) {
    const bool governs_all = !arguments_.config.empty();
    const std::string folder = governs_all ? "." : FolderOf(config);
    if (!Disk().IsFolder(folder)) return {};
    const auto found = Discover(Disk(), Formats(), std::vector{folder});
    if (!found) return found.error();
    for (const ModelSource& model : found->models) {
      const std::string nearest = governs_all ? "" : finder_.FileForModel(model);
      if (nearest.empty() || !IsBelowFolder(FolderOf(nearest), folder)) paths_.push_back(model.file);
    }
    return {};
  }

  std::set<std::string> changed_;
  const Arguments& arguments_;
  std::vector<std::string> paths_;
  ConfigFinder finder_{ProgramRuleBook()};
};

}  // namespace

Result<Discovery> DiscoverAffected(std::vector<std::string> changed, const Arguments& arguments,
                                   DiscoveryOptions options) {
  const auto tracked = ListWithGit({"ls-files", "-z", "--", "*modellint.yaml"});
  if (!tracked) return Fail("--changed needs a Git repository: {}", tracked.error().message);
  const auto deleted = DeletedPaths();
  if (!deleted) return deleted.error();
  changed.insert(changed.end(), deleted->begin(), deleted->end());
  std::set<std::string> paths;
  for (const std::string& path : changed) paths.insert(DisplayPath(path));
  if (!arguments.baseline.empty() && paths.contains(DisplayPath(arguments.baseline))) paths.insert(".");

  AffectedModels affected(paths, arguments);
  for (const std::string& config : ConfigsInPlay(*tracked, paths, arguments)) {
    if (const Status added = affected.AddThrough(config); !added) return added.error();
  }
  options.allow_missing = true;
  return Discover(Disk(), Formats(), affected.paths(), options);
}

}  // namespace modellint
