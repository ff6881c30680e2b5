#include "cli/git/config_inputs.h"

#include "base/path.h"
#include "cli/run/configs.h"
#include "config/config.h"

namespace modellint {

ConfigInputs InputsOf(const Tree& tree, const std::string& config_file) {
  ConfigInputs inputs;
  const Result<Config> config = LoadConfig(tree, DisplayPath(config_file), ProgramRuleBook(), &inputs.files);
  if (!config) {
    inputs.error = config.error();
    return inputs;
  }
  if (config->baseline) inputs.files.push_back(config->baseline->path);
  for (const auto& [flags, conversion] : config->conversions) {
    for (const std::string& path : {conversion.model, conversion.output}) {
      if (!path.empty()) inputs.links.emplace_back(path, DisplayPath(flags));
    }
  }
  for (const auto& [graph, restore] : config->restores)
    inputs.links.emplace_back(restore.checkpoint, DisplayPath(graph));
  return inputs;
}

}  // namespace modellint
