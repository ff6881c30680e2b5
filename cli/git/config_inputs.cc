#include "cli/git/config_inputs.h"

#include "base/path.h"
#include "cli/run/configs.h"
#include "config/finder.h"
#include "formats/formats.h"
#include "formats/server/deployment.h"
#include "formats/server/server.h"
#include "rules/policy/required_files.h"

namespace modellint {
namespace {

void LinkServerFiles(const Tree& tree, const std::string& folder, const ModelOptions& options, ConfigInputs& inputs) {
  const Result<Discovery> found = Discover(tree, Formats(), std::vector{folder});
  if (!found) return;
  for (const ModelSource& source : found->models) {
    const std::unique_ptr<Model> model = source.format == &kServerFormat ? Model::Load(source, options) : nullptr;
    if (model == nullptr) continue;
    for (std::string& path : MappedPathsOf(*model)) inputs.links.emplace_back(std::move(path), source.file);
  }
}

void AddFilesRequiredBy(const Config& config, Options& options) {
  options.Merge(config.settings.Find(kRequiredFilesRule)->options);
  for (const Override* layer : config.All(&ConfigFile::overrides)) {
    for (const RuleEntry& entry : layer->rules) {
      if (entry.name != kRequiredFilesRule) continue;
      for (const StatedOption& option : entry.options) option.LayOver(options);
    }
  }
}

std::vector<FileGlob> FilesRequiredBy(const Config& config) {
  Options options;
  AddFilesRequiredBy(config, options);
  for (const auto& lock : config.locks) AddFilesRequiredBy(*lock, options);
  return RequiredFilesIn(options);
}

}  // namespace

ConfigInputs InputsOf(const Tree& tree, const std::string& config_file) {
  ConfigInputs inputs;
  const Result<Config> config = ConfigFinder(ProgramRuleBook(), tree).Read(DisplayPath(config_file), &inputs.files);
  if (!config) {
    inputs.error = config.error();
    return inputs;
  }
  if (config->baseline) inputs.files.push_back(config->baseline->path);
  for (const auto& lock : config->locks) {
    if (lock->baseline) inputs.files.push_back(lock->baseline->path);
  }
  for (const auto& file : config->stated) {
    for (const auto& [flags, conversion] : file->conversions) {
      for (const std::string& path : {conversion.model, conversion.output}) {
        if (!path.empty()) inputs.links.emplace_back(path, DisplayPath(flags));
      }
    }
    for (const auto& [graph, restore] : file->restores)
      inputs.links.emplace_back(restore.checkpoint, DisplayPath(graph));
  }
  inputs.required_files = FilesRequiredBy(*config);
  if (!config->settings.model.model_roots.empty())
    LinkServerFiles(tree, FolderOf(DisplayPath(config_file)), config->settings.model, inputs);
  return inputs;
}

}  // namespace modellint
