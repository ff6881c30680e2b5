#include "formats/server/deployment.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "formats/server/read_config.h"
#include "formats/server/sniff.h"

namespace modellint {
namespace {

namespace serving = tensorflow::serving;

std::optional<std::string> FileOfFlagIn(const Model& model, const ServerCommand& command, std::string_view flag) {
  return FindFileOfFlag(model.tree(), command, flag, model.options().model_roots, InsideTestOf(model));
}

struct NamedServerFiles {
  explicit NamedServerFiles(const Model& model) {
    for (const ServerCommand& command : ServerCommand::AllIn(model)) {
      for (const ServerFileFlag& flag : ServerFileFlags()) {
        const std::optional<std::string> path = FileOfFlagIn(model, command, flag.flag);
        if (!path || HasPlaceholders(ServerFileText(model.tree(), *path))) continue;
        all.push_back({&command, flag, *path, SniffServerFile(model.tree(), *path).type == flag.type,
                       ReadServerConfig(model.tree(), *path, *flag.type)});
      }
    }
  }

  std::vector<NamedServerFile> all;
};

// The server's parser passes over blanks and a plus sign.
std::optional<int64_t> VersionNumberOf(std::string_view name) {
  name = Trim(name);
  if (name.starts_with('+')) name.remove_prefix(1);
  return ParseNumber<int64_t>(name);
}

void FindVersions(ServedModel& served) {
  const Model& model = *served.owner;
  if (!served.base_path.starts_with('/') && SchemeOf(served.base_path).empty()) return;
  served.folder = FindLocalPath(served.base_path, model.options().model_roots, served.command);
  if (!served.folder && served.entry != nullptr) {
    for (const ServerCommand& command : model.Derived<ServerStarts>().commands) {
      if (!served.folder) served.folder = FindLocalPath(served.base_path, {}, &command);
    }
  }
  if (!served.folder) return;
  const auto& [path, is_promised] = *served.folder;
  const Result<Listing> entries = is_promised || !model.IsOutside(path) ? model.tree().List(path) : Listing();
  const auto is_visible = [](const FolderEntry& entry) { return !entry.name.starts_with('.'); };
  const bool is_closed = !entries && model.tree().IsFolder(path);
  if (is_closed || (!is_promised && (!entries || std::ranges::none_of(*entries, is_visible)))) served.folder.reset();
  if (!served.folder || !entries) return;
  for (const FolderEntry& entry : *entries) {
    if (const auto number = VersionNumberOf(entry.name)) served.versions[*number].push_back(entry.name);
  }
}

// Without their folders.
std::vector<ServedModel> ListServedModels(const Model& model) {
  std::vector<ServedModel> all;
  if (const auto* config = model.As<serving::ModelServerConfig>()) {
    for (const serving::ModelConfig& entry : config->model_config_list().config())
      all.push_back({&model, &entry, nullptr, entry.name(), entry.base_path(), At(entry).Field("base_path")});
  }
  for (const ServerCommand& command : ServerCommand::AllIn(model)) {
    if (auto lone = command.FindLoneModel())
      all.push_back({&model, nullptr, &command, ShownWord(lone->name), lone->base_path, lone->place});
  }
  return all;
}

struct ServedModels {
  explicit ServedModels(const Model& model) : all(ListServedModels(model)) {
    for (ServedModel& served : all) FindVersions(served);
  }

  std::vector<ServedModel> all;
};

struct BatchingOfPlatforms {
  explicit BatchingOfPlatforms(const Model& model) {
    using Adapter = serving::SavedModelBundleSourceAdapterConfig;
    for (const auto& platform : model.As<serving::PlatformConfigMap>()->platform_configs()) {
      const google::protobuf::Any& any = platform.value().source_adapter_config();
      const auto* adapter =
          any.Is<Adapter>() ? model.document()->ParseEmbedded<Adapter>(any.value(), At(any)) : nullptr;
      if (adapter != nullptr && adapter->legacy_config().has_batching_parameters())
        all.push_back({adapter->legacy_config().batching_parameters()});
    }
  }

  std::vector<ServerBatching> all;
};

// False if the file does not show its keys.
bool AddPlatformsOf(const Tree& tree, const std::string& path, ServerPlatforms& platforms) {
  const DocumentOrFault document = ReadServerConfig(tree, path, *serving::PlatformConfigMap::descriptor());
  if (!document || HasPlaceholders((*document)->text()->text())) return false;
  for (const auto& platform : (*document)->As<serving::PlatformConfigMap>()->platform_configs())
    platforms.names.insert(platform.key());
  platforms.file = path;
  return true;
}

}  // namespace

std::span<const ServerFileFlag> ServerFileFlags() {
  static const std::array<ServerFileFlag, 4> flags = {{
      {"model_config_file", serving::ModelServerConfig::descriptor()},
      {"batching_parameters_file", serving::BatchingParameters::descriptor()},
      {"monitoring_config_file", serving::MonitoringConfig::descriptor()},
      {"platform_config_file", serving::PlatformConfigMap::descriptor()},
  }};
  return flags;
}

const std::vector<NamedServerFile>& NamedServerFile::AllIn(const Model& model) {
  return model.Derived<NamedServerFiles>().all;
}

ServerStarts::ServerStarts(const Model& model) {
  if (model.source().file == kStandardInput) return;
  const std::string real = model.tree().RealPath(model.source().file);
  for (const std::string& script : ScriptsNear(model.tree(), model.source().file, InsideTestOf(model))) {
    for (ServerCommand& command : ServerScript::At(model.tree(), script).commands) {
      const std::optional<std::string> named = FileOfFlagIn(model, command, "model_config_file");
      if (named && model.tree().RealPath(*named) == real) commands.push_back(std::move(command));
    }
  }
}

ServerPlatforms::ServerPlatforms(const Model& model) {
  const std::vector<ServerCommand>& commands = model.Derived<ServerStarts>().commands;
  for (const ServerCommand& command : commands) {
    if (command.arguments.Text("platform_config_file") == nullptr) {
      names.insert("tensorflow");
      are_known &= command.arguments.is_complete();
    } else {
      const std::optional<std::string> path = FileOfFlagIn(model, command, "platform_config_file");
      are_known &= path && AddPlatformsOf(model.tree(), *path, *this);
    }
  }
  if (!commands.empty()) return;
  names.insert("tensorflow");
  for (const std::string& path : FilesNear(model.tree(), model.source().file, InsideTestOf(model), MayBeServerFile)) {
    if (SniffServerFile(model.tree(), path).type == serving::PlatformConfigMap::descriptor())
      are_known &= AddPlatformsOf(model.tree(), path, *this);
  }
}

const serving::ServableVersionPolicy& ServedModel::policy() const {
  return entry != nullptr ? entry->model_version_policy() : serving::ServableVersionPolicy::default_instance();
}

std::vector<int64_t> ServedModel::Selected() const {
  const std::set<int64_t> pinned(policy().specific().versions().begin(), policy().specific().versions().end());
  std::vector<int64_t> selected;
  for (const auto& [number, names] : versions) {
    if (!policy().has_specific() || pinned.contains(number)) selected.push_back(number);
  }
  const size_t latest = std::max(policy().latest().num_versions(), 1U);
  if (!policy().has_specific() && !policy().has_all() && selected.size() > latest)
    selected.erase(selected.begin(), selected.end() - static_cast<std::ptrdiff_t>(latest));
  return selected;
}

const std::vector<ServedModel>& ServedModel::AllIn(const Model& model) { return model.Derived<ServedModels>().all; }

std::vector<ServerBatching> ServerBatching::AllIn(const Model& model) {
  if (const auto* parameters = model.As<serving::BatchingParameters>()) return {{*parameters}};
  if (model.As<serving::PlatformConfigMap>() == nullptr) return {};
  return model.Derived<BatchingOfPlatforms>().all;
}

std::vector<std::string> MappedPathsOf(const Model& model) {
  std::vector<std::string> paths;
  const auto add = [&](std::string_view served) {
    if (auto local = FindLocalPath(served, model.options().model_roots, nullptr)) paths.push_back(local->path);
  };
  for (const ServedModel& served : ListServedModels(model)) add(served.base_path);
  for (const ServerCommand& command : ServerCommand::AllIn(model)) {
    for (const ServerFileFlag& flag : ServerFileFlags()) {
      if (const ShellWord* value = command.arguments.Text(flag.flag)) add(value->text());
    }
  }
  return paths;
}

}  // namespace modellint
