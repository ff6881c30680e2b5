#include "cli/git/changes.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "base/path.h"
#include "cli/git/config_inputs.h"
#include "cli/run/configs.h"
#include "config/finder.h"
#include "formats/formats.h"
#include "formats/server/triton.h"
#include "formats/tensorflow/checkpoint/checkpoint_names.h"

namespace modellint {
namespace {

// Those that the change deletes are among them. One comes before those below it, which may need what it borrows.
std::vector<std::string> ConfigsInPlay(const Commit& commit, const Arguments& arguments) {
  if (!arguments.config.empty()) return {DisplayPath(arguments.config)};
  if (arguments.no_config) return {};
  const std::vector<std::string> held = commit.Configs();
  std::set<std::string> configs(held.begin(), held.end());
  std::ranges::copy_if(commit.changed(), std::inserter(configs, configs.end()),
                       [](const std::string& path) { return IsConfigFileName(NameOf(path)); });
  std::vector<std::string> ordered(configs.begin(), configs.end());
  std::ranges::stable_sort(ordered, {},
                           [](const std::string& file) { return std::ranges::count(AbsolutePath(file), '/'); });
  return ordered;
}

// A config may lean on what nobody commits: a policy from an installed package, or a downloaded checkpoint.
ConfigInputs BorrowInputsOf(const std::string& config, Commit& commit) {
  ConfigInputs inputs;
  do {
    inputs = InputsOf(commit.tree(), config);
  } while (std::ranges::any_of(inputs.files, [&](const std::string& file) { return commit.BorrowIfIgnored(file); }));
  for (const auto& link : inputs.links) commit.Borrow(link.first);
  return inputs;
}

bool IsBelowFolder(const std::string& path, const std::string& folder) {
  return AbsolutePath(path).starts_with(AbsolutePath(folder) + "/");
}

class AffectedModels {
 public:
  AffectedModels(Commit& commit, const Arguments& arguments)
      : commit_(commit),
        tree_(commit.tree()),
        changed_(commit.changed()),
        arguments_(arguments),
        paths_(changed_.begin(), changed_.end()) {}

  Status AddThrough(const std::string& config) {
    if (!tree_.Exists(config)) return changed_.contains(config) ? AddGovernedBy(config) : Status();
    const ConfigInputs inputs = BorrowInputsOf(config, commit_);
    for (const auto& [input, model] : inputs.links) {
      if (Touches(input)) paths_.push_back(model);
    }
    const auto has_changed = [&](const std::string& file) { return changed_.contains(file); };
    const auto is_deleted = [&](const FileGlob& glob) { return DeletesFileLike(glob); };
    if (!has_changed(config) && std::ranges::none_of(inputs.files, has_changed) &&
        std::ranges::none_of(inputs.required_files, is_deleted))
      return {};
    if (inputs.error && !IsIgnored(config)) return *inputs.error;
    return AddGovernedBy(config);
  }

  const std::vector<std::string>& paths() const { return paths_; }

 private:
  // `input` is a file, a folder or a checkpoint prefix.
  bool Touches(const std::string& input) const {
    const std::string prefix = CheckpointPrefixOf(tree_, input);
    const std::string folder = input + "/";
    return std::ranges::any_of(changed_, [&](const std::string& path) {
      return path.starts_with(folder) || (path.starts_with(prefix) && CheckpointPrefixOf(tree_, path) == prefix) ||
             (FolderOf(path) == FolderOf(input) && IsPartOf(path, input)) || IsWithin(input, path);
    });
  }

  bool DeletesFileLike(const FileGlob& glob) const {
    return std::ranges::any_of(changed_, [&](const std::string& path) {
      return (glob.MayEndIn(NameOf(path)) || glob.MayEndIn(NameOf(FolderOf(path)))) && !tree_.Exists(path);
    });
  }

  // As a shard is of the model that its index names.
  bool IsPartOf(const std::string& path, const std::string& model) const {
    const Result<Discovery> found = Discover(tree_, Formats(), {&path, 1}, {.allow_missing = true});
    return found && std::ranges::count(found->models, model, &ModelSource::file) > 0;
  }

  // Such as one inside a SavedModel.
  bool IsIgnored(const std::string& config) {
    return arguments_.config.empty() && finder_.FileForModel({.path = config}) != config;
  }

  // The models in the config's folder that have no nearer one. If it was deleted, they are those that it governed.
  Status AddGovernedBy(const std::string& config) {
    const bool governs_all = !arguments_.config.empty();
    const std::string folder = governs_all ? "." : FolderOf(config);
    if (!tree_.IsFolder(folder)) return {};
    const auto found = Discover(tree_, Formats(), std::vector{folder});
    if (!found) return found.error();
    for (const ModelSource& model : found->models) {
      const std::string nearest = governs_all ? "" : finder_.FileForModel(model);
      if (nearest.empty() || !IsBelowFolder(FolderOf(nearest), folder)) paths_.push_back(model.file);
    }
    return {};
  }

  Commit& commit_;
  const Tree& tree_;
  const std::set<std::string>& changed_;
  const Arguments& arguments_;
  std::vector<std::string> paths_;
  ConfigFinder finder_{ProgramRuleBook(), tree_};
};

}  // namespace

Result<Discovery> DiscoverAffected(Commit& commit, const Arguments& arguments, DiscoveryOptions options) {
  for (const std::string& path : {arguments.config, arguments.baseline, arguments.checkpoint}) {
    if (!path.empty()) commit.Borrow(path);
  }
  AffectedModels affected(commit, arguments);
  for (const std::string& config : ConfigsInPlay(commit, arguments)) {
    if (const Status added = affected.AddThrough(config); !added) return added.error();
  }
  std::vector<std::string> paths = affected.paths();
  for (const std::string& path : commit.changed()) {
    if (auto config = TritonConfigAbove(commit.tree(), path)) paths.push_back(std::move(*config));
  }
  if (!arguments.baseline.empty() && commit.changed().contains(DisplayPath(arguments.baseline)))
    paths.emplace_back(".");
  std::ranges::replace(paths, std::string(kStandardInput), fmt::format("./{}", kStandardInput));
  options.allow_missing = true;
  return Discover(commit.tree(), Formats(), paths, options);
}

}  // namespace modellint
