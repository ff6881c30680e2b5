#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "engine/rule.h"
#include "formats/server/deployment.h"

namespace modellint {
namespace {

namespace serving = tensorflow::serving;

bool RereadsConfig(const ServerCommand& command) {
  return command.arguments.Number("model_config_file_poll_wait_seconds", 0) != 0;
}

void ConfigListsModels(const Model& model, Reporter& out) {
  for (const NamedServerFile& file : NamedServerFile::AllIn(model)) {
    const auto* config = file.As<serving::ModelServerConfig>();
    if (config == nullptr || file.is_checked_alone ||
        config->config_case() != serving::ModelServerConfig::CONFIG_NOT_SET)
      continue;
    out.Add(file.place(), file.path, "'{}' lists no model, so the server serves nothing", file.path)
        .AtMost(RereadsConfig(*file.command) ? Severity::kWarning : Severity::kError);
  }
  const auto* config = model.As<serving::ModelServerConfig>();
  if (config == nullptr || !config->model_config_list().config().empty()) return;
  if (config->has_custom_model_config()) {
    out.Add(At(*config).Field("custom_model_config"), "custom_model_config",
            "the stock server aborts on a custom_model_config");
    return;
  }
  const bool is_reread = std::ranges::any_of(model.Derived<ServerStarts>().commands, RereadsConfig);
  out.Add(At(*config).Field("model_config_list"), "model_config_list",
          "the config lists no model, so the server serves nothing")
      .AtMost(is_reread ? Severity::kWarning : Severity::kError);
}

void ModelNamesDiffer(const Model& model, Reporter& out) {
  const auto* config = model.As<serving::ModelServerConfig>();
  if (config == nullptr) return;
  std::set<std::string_view> names;
  for (const serving::ModelConfig& entry : config->model_config_list().config()) {
    if (names.insert(entry.name()).second) continue;
    out.Add(At(entry).Field("name"), entry.name(), "model '{}' is listed again, so the server exits", entry.name());
  }
}

void BasePathIsAbsolute(const ServedModel& served, Reporter& out) {
  const std::string& path = served.base_path;
  const std::string_view scheme = SchemeOf(path);
  if (path.starts_with('/') || path.starts_with(ShellWord::kUnknownPart) || Contains(path, std::string_view("\0:", 2)))
    return;
  if (path.empty()) {
    out.Add(served.base_path_place, served.name, "model '{}' has no base_path, so the server exits", served.name);
  } else if (scheme.empty()) {
    out.Add(served.base_path_place, served.name,
            "the base path '{}' of model '{}' is not absolute, so the server exits", ShownWord(path), served.name);
  } else if (scheme != "gs" && scheme != "file") {
    out.Add(served.base_path_place, served.name,
            "model '{}' is under '{}://', for which the stock server has no file system", served.name, scheme)
        .AtMost(Severity::kWarning)
        .Help("copy or mount the model to a local path; waive this for a server that links the file system");
  }
}

void PlatformExists(const ServedModel& served, Reporter& out) {
  if (served.entry == nullptr) return;
  const serving::ModelConfig& entry = *served.entry;
  const bool has_type = entry.model_type() != serving::MODEL_TYPE_UNSPECIFIED;
  if (has_type != entry.model_platform().empty()) {
    out.Add(At(entry).Field("model_type"), served.name, "model '{}' has {}, so the server exits", served.name,
            has_type ? "both model_type and model_platform" : "no model_platform");
    return;
  }
  if (has_type && entry.model_type() != serving::TENSORFLOW) {
    out.Add(At(entry).Field("model_type"), served.name,
            "model '{}' has a model_type other than TENSORFLOW, so the server exits", served.name);
    return;
  }
  const std::string platform = has_type ? "tensorflow" : entry.model_platform();
  const auto names_platform_file = [](const ServerCommand& command) {
    return command.arguments.Text("platform_config_file") != nullptr;
  };
  if (platform == "tensorflow" &&
      std::ranges::none_of(served.owner->Derived<ServerStarts>().commands, names_platform_file))
    return;
  const auto& platforms = served.owner->Derived<ServerPlatforms>();
  if (!platforms.are_known || platforms.names.contains(platform)) return;
  Finding& finding = out.Add(
      At(entry).Field(has_type ? "model_type" : "model_platform"), served.name,
      "model '{}' is for the platform '{}', but {} only {}, so the server exits", served.name, platform,
      platforms.file.empty() ? "without a platform file there is" : fmt::format("with '{}' there is", platforms.file),
      QuotedList(std::vector(platforms.names.begin(), platforms.names.end())));
  if (!platforms.file.empty()) finding.Help("name a key of the platform file");
}

void ModelLogsNothing(const ServedModel& served, Reporter& out) {
  if (served.entry == nullptr || !served.entry->has_logging_config()) return;
  out.Add(At(*served.entry).Field("logging_config"), served.name,
          "model '{}' has a logging_config, but the stock server has no request logger, so it exits", served.name);
}

void NamesFitInUrls(const ServedModel& served, Reporter& out) {
  const auto check = [&](Place place, std::string_view what, const std::string& name) {
    const size_t bad = name.find_first_of("/:");
    if (!name.empty() && bad == std::string::npos) return;
    out.Add(std::move(place), name, "the {} {}, so it does not fit in a REST address", what,
            name.empty() ? "is empty" : fmt::format("'{}' holds '{}'", name, name[bad]));
  };
  if (served.entry == nullptr) {
    const auto* given = served.command->arguments.Find("model_name");
    if (given != nullptr || served.command->uses_image_defaults)
      check(given != nullptr ? given->word.place() : served.base_path_place, "model's name", served.name);
    return;
  }
  check(At(*served.entry).Field("name"), "model's name", served.name);
  for (const auto& label : served.entry->version_labels())
    check(At(*served.entry).Key("version_labels", label.key()), "label", label.key());
}

constexpr Rule kServerModelRules[] = {
    {
        .id = "server/no-models",
        .summary = "A model config lists no model.",
        .details = "The server starts and serves nothing. It is a warning if the command rereads the file. On "
                   "`custom_model_config`, the stock server aborts.",
        .help = "add a config { ... } to model_config_list; waive this if models are added while it runs",
        .check = Each<ConfigListsModels>,
    },
    {
        .id = "server/duplicate-model",
        .summary = "A model config lists one name twice.",
        .details = "The server exits, even if the entries are for different versions.",
        .help = "rename one, or list the versions in one model_version_policy",
        .check = Each<ModelNamesDiffer>,
    },
    {
        .id = "server/base-path",
        .summary = "The server cannot use a model's base path.",
        .details = "`base_path` or `--model_base_path` starts with neither `/` nor a scheme, and the server exits. A "
                   "scheme other than `gs` and `file`, such as `s3` or `hdfs`, is a warning: today's stock server "
                   "links no such file system, and older ones did.",
        .help = "give the path as the server sees it, such as /models/NAME",
        .check = Each<BasePathIsAbsolute>,
    },
    {
        .id = "server/platform",
        .summary = "A model names no platform that the server has.",
        .details = "It has both or neither of `model_type` and `model_platform`, the type `OTHER`, or a platform that "
                   "is no key of the platform file. Without such a file there is only `tensorflow`. The file is the "
                   "one that the config's command names, or without a known command any near the config. The server "
                   "exits.",
        .help = "give model_platform: \"tensorflow\", and no model_type",
        .check = Each<PlatformExists>,
    },
    {
        .id = "server/logging",
        .summary = "A model has a `logging_config`.",
        .details = "The stock server is built without a request logger, and exits after it has loaded the models.",
        .help = "remove it; for a server built with a logger, turn this rule off",
        .check = Each<ModelLogsNothing>,
    },
    {
        .id = "server/rest-name",
        .severity = Severity::kWarning,
        .summary = "A model's name or a label does not fit in a REST address.",
        .details = "It is empty, or holds `/` or `:`, at which the server cuts the address. gRPC clients, and those "
                   "that percent-encode the name, still reach it.",
        .help = "use letters, digits, - and _",
        .check = Each<NamesFitInUrls>,
    },
};

}  // namespace

RuleTable ServerModelRules() { return kServerModelRules; }

}  // namespace modellint
