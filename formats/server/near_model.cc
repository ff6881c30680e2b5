#include "formats/server/near_model.h"

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "base/path.h"
#include "base/text.h"
#include "formats/server/command.h"
#include "formats/server/paths.h"
#include "formats/server/read_config.h"
#include "formats/server/sniff.h"
#include "proto/server_config.pb.h"

namespace modellint {

bool ConfigPinsOtherVersions(const Model& model, const std::string& version_folder) {
  using tensorflow::serving::ModelServerConfig;
  const std::string base = FolderOf(version_folder);
  const auto version = ParseNumber<int64_t>(NameOf(version_folder));
  const auto pins_others = [&](const tensorflow::serving::ModelConfig& entry) {
    const auto& pinned = entry.model_version_policy().specific().versions();
    const std::optional<LocalPath> mapped = FindLocalPath(entry.base_path(), model.options().model_roots, nullptr);
    const std::string folder = AbsolutePath(mapped ? mapped->path : entry.base_path());
    return NameOf(folder) == NameOf(base) && !pinned.empty() && std::ranges::count(pinned, version) == 0;
  };
  for (const std::string& path : FilesNear(model.tree(), version_folder, InsideTestOf(model), MayBeServerFile)) {
    if (SniffServerFile(model.tree(), path).type != ModelServerConfig::descriptor()) continue;
    const DocumentOrFault config = ReadServerConfig(model.tree(), path, *ModelServerConfig::descriptor());
    if (config && std::ranges::any_of((*config)->As<ModelServerConfig>()->model_config_list().config(), pins_others))
      return true;
  }
  return false;
}

bool CommandTurnsOnXla(const Model& model) {
  for (const std::string& script : ScriptsNear(model.tree(), AbsolutePath(model.path()), InsideTestOf(model))) {
    for (const ServerCommand& command : ServerScript::At(model.tree(), script).commands) {
      for (const std::string_view flag : {"xla_cpu_compilation_enabled", "xla_gpu_compilation_enabled"}) {
        if (command.arguments.Switch(flag).value_or(false)) return true;
      }
    }
  }
  return false;
}

}  // namespace modellint
