#include <algorithm>
#include <array>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "base/path.h"
#include "engine/rule.h"
#include "formats/server/deployment.h"

namespace modellint {
namespace {

constexpr int64_t kDefaultGrpcPort = 8500;

// Whether the flag surely is not given.
bool LacksFlag(const ServerCommand& command, std::string_view flag) {
  return command.arguments.is_complete() && command.arguments.Text(flag) == nullptr;
}

// Whether it surely has a value that is not empty.
bool HasFlagText(const ServerCommand& command, std::string_view flag) {
  const ShellWord* value = command.arguments.Text(flag);
  return value != nullptr && value->text().find_first_not_of(ShellWord::kUnknownPart) != std::string::npos;
}

Place PlaceOfFlag(const ServerCommand& command, std::string_view flag) {
  const auto* given = command.arguments.Find(flag);
  return given != nullptr ? given->word.place() : command.place;
}

std::optional<int64_t> RestPortOf(const ServerCommand& command) {
  return command.arguments.Number("rest_api_port", command.uses_image_defaults ? kDefaultGrpcPort + 1 : 0);
}

bool NamesNoModel(const ServerCommand& command) {
  const bool has_default = command.uses_image_defaults && command.arguments.Find("model_base_path") == nullptr;
  return !has_default && LacksFlag(command, "model_base_path") && LacksFlag(command, "model_config_file");
}

bool HasBatchingFileOnly(const ServerCommand& command) {
  return HasFlagText(command, "batching_parameters_file") && command.arguments.Switch("enable_batching") == false &&
         LacksFlag(command, "platform_config_file");
}

// The ignored argument for whose sake the server exits, if any.
const ServerArguments::Ignored* CauseOfNoModel(const ServerCommand& command) {
  if (!NamesNoModel(command)) return nullptr;
  const auto* cause = command.arguments.FailedToSet("model_config_file");
  return cause != nullptr ? cause : command.arguments.FailedToSet("model_base_path");
}

const ServerArguments::Ignored* CauseOfNoBatching(const ServerCommand& command) {
  return HasBatchingFileOnly(command) ? command.arguments.FailedToSet("enable_batching") : nullptr;
}

void ReportExit(const ServerArguments::Ignored* cause, Fault fault, Reporter& out) {
  if (cause != nullptr)
    fault = {cause->fault.place, fault.subject, fault.message + ": " + cause->fault.message, cause->fault.help};
  out.Add(std::move(fault));
}

void ReportConflicts(const ServerCommand& command, Reporter& out) {
  const ServerArguments& arguments = command.arguments;
  if (NamesNoModel(command)) {
    ReportExit(CauseOfNoModel(command),
               {command.place, "model",
                "the server gets neither --model_base_path nor --model_config_file, so it exits", "add one of the two"},
               out);
  }
  if (HasBatchingFileOnly(command)) {
    ReportExit(CauseOfNoBatching(command),
               {PlaceOfFlag(command, "batching_parameters_file"), "--batching_parameters_file",
                "the server gets a batching file while batching is off, so it exits", "add --enable_batching"},
               out);
  }
  if (arguments.Number("port", kDefaultGrpcPort) == 0 && LacksFlag(command, "grpc_socket_path")) {
    out.Add(PlaceOfFlag(command, "port"), "--port",
            "--port is 0 and there is no --grpc_socket_path, so the server exits")
        .Help("give gRPC a port, even if only REST is used");
  }
  if (arguments.Switch("use_alts_credentials") == true && HasFlagText(command, "ssl_config_file")) {
    out.Add(PlaceOfFlag(command, "ssl_config_file"), "--ssl_config_file",
            "the server gets both --use_alts_credentials and --ssl_config_file, so it exits")
        .Help("remove one of the two");
  }
  const auto is_set = [&](std::string_view flag) { return arguments.Number(flag, 0) > 0; };
  if (is_set("tensorflow_session_parallelism") && is_set("tensorflow_intra_op_parallelism") &&
      is_set("tensorflow_inter_op_parallelism") && LacksFlag(command, "platform_config_file")) {
    out.Add(PlaceOfFlag(command, "tensorflow_session_parallelism"), "--tensorflow_session_parallelism",
            "the server gets the session's, the intra-op and the inter-op parallelism at once, so it exits")
        .Help("remove --tensorflow_session_parallelism, or the other two");
  }
}

// The server opens some of its files only if it has a use for them.
bool OpensFileOf(const ServerCommand& command, std::string_view flag) {
  if (flag == "monitoring_config_file") return RestPortOf(command) > 0;
  return flag != "batching_parameters_file" ||
         (command.arguments.Switch("enable_batching") == true && LacksFlag(command, "platform_config_file"));
}

// Only a warning, since the file may be written before the start.
void ReportMissingFiles(const Model& model, const ServerCommand& command, Reporter& out) {
  const ReachTest is_inside = [&](const std::string& path) { return !model.IsOutside(path); };
  for (const auto& [flag, type] : ServerFileFlags()) {
    const ShellWord* value = command.arguments.Text(flag);
    if (value == nullptr || !OpensFileOf(command, flag)) continue;
    const std::optional<LocalPath> local = FindLocalPath(value->text(), model.options().model_roots, &command);
    if (!local || !is_inside(local->path) || model.tree().Exists(local->path) ||
        FindFileOfFlag(model.tree(), command, flag, model.options().model_roots, is_inside)) {
      continue;
    }
    const Listing beside = model.tree().EntriesOf(FolderOf(local->path));
    // Such as `models.config.in`, from which it is made.
    if (!beside.StartingWith(NameOf(local->path)).empty()) continue;
    const std::string suggestion = DidYouMean(NameOf(local->path), beside, &FolderEntry::name);
    if (suggestion.empty() && !local->is_promised) continue;
    out.Add(PlaceOfFlag(command, flag), flag, "the file of '--{}' would be '{}', which does not exist{}", flag,
            local->path, suggestion)
        .AtMost(Severity::kWarning)
        .Help("correct the path; the server exits if the file is missing");
  }
}

void ServerAcceptsCommand(const Model& model, Reporter& out) {
  if (const auto& fault = model.Derived<ServerScript>().fault) out.Add(fault->fault).AtMost(fault->ceiling);
  for (const ServerCommand& command : ServerCommand::AllIn(model)) {
    for (const Fault& fault : command.arguments.malformed()) out.Add(fault);
    ReportConflicts(command, out);
    ReportMissingFiles(model, command, out);
  }
}

void ServerReadsEachArgument(const ServerCommand& command, Reporter& out) {
  const bool reports_exits = out.IsOn("server/bad-command");
  for (const ServerArguments::Ignored& ignored : command.arguments.ignored()) {
    if (!reports_exits || (&ignored != CauseOfNoModel(command) && &ignored != CauseOfNoBatching(command)))
      out.Add(ignored.fault);
  }
}

void EachFlagHasEffect(const ServerCommand& command, Reporter& out) {
  const ServerArguments& arguments = command.arguments;
  const auto report = [&](std::initializer_list<std::string_view> flags, std::string_view why) {
    for (const std::string_view flag : flags) {
      if (const auto* given = arguments.Find(flag))
        out.Add(given->word.place(), fmt::format("--{}", flag), "'--{}' has no effect {}", flag, why);
    }
  };
  if (HasFlagText(command, "model_config_file"))
    report({"model_name", "model_base_path"}, "beside --model_config_file");
  if (HasFlagText(command, "platform_config_file")) {
    report({"enable_batching", "batching_parameters_file", "enable_per_model_batching_parameters", "saved_model_tags",
            "enable_model_warmup", "num_request_iterations_for_warmup", "tensorflow_session_parallelism",
            "tensorflow_intra_op_parallelism", "tensorflow_inter_op_parallelism", "tensorflow_session_config_file",
            "per_process_gpu_memory_fraction", "prefer_tflite_model", "mixed_precision"},
           "beside --platform_config_file");
  } else if (arguments.Switch("enable_per_model_batching_parameters") == true &&
             arguments.Switch("enable_batching") == false && arguments.FailedToSet("enable_batching") == nullptr) {
    report({"enable_per_model_batching_parameters"}, "without --enable_batching");
  }
  const std::optional<int64_t> rest_port = RestPortOf(command);
  if (rest_port == 0 && HasFlagText(command, "monitoring_config_file") &&
      arguments.FailedToSet("rest_api_port") == nullptr)
    report({"monitoring_config_file"}, "without --rest_api_port");
  if (rest_port > 0 && rest_port == arguments.Number("port", kDefaultGrpcPort)) {
    out.Add(PlaceOfFlag(command, arguments.Find("rest_api_port") != nullptr ? "rest_api_port" : "port"),
            "--rest_api_port", "REST and gRPC both have port {}, so the server starts without REST", *rest_port)
        .Help("give --port and --rest_api_port different numbers");
  }
}

constexpr Rule kServerCommandRules[] = {
    {
        .id = "server/bad-command",
        .summary = "TensorFlow Serving exits on its arguments.",
        .details = "A number or a switch does not parse; there is neither `--model_base_path` nor "
                   "`--model_config_file`; `--port=0` has no socket path; a batching file has no `--enable_batching`; "
                   "ALTS is combined with SSL; or all three parallelism flags are set. An open quote, or line ends "
                   "that cut the call, count too. A file that is missing under `target.model-roots`, or whose name is "
                   "nearly that of one beside it, is a warning.",
        .help = "correct the command",
        .check = Each<ServerAcceptsCommand>,
    },
    {
        .id = "server/ignored-argument",
        .severity = Severity::kWarning,
        .summary = "TensorFlow Serving passes over an argument.",
        .details = "An unknown flag, one with a single dash, or a value after a blank in the place of `=`. The server "
                   "prints its usage and starts without it. `--enable_batching false` turns batching on.",
        .help = "write each flag as --NAME=VALUE",
        .check = Each<ServerReadsEachArgument>,
    },
    {
        .id = "server/no-effect",
        .severity = Severity::kWarning,
        .summary = "A flag of TensorFlow Serving has no effect.",
        .details = "A name or base path beside a config file; a flag for batching, tags, warm-up or the session beside "
                   "a platform file; per-model batching without batching; a monitoring file without REST; or one port "
                   "for both REST and gRPC. What the Docker image adds by itself is not reported.",
        .help = "remove the flag, or move its setting to where the server reads it",
        .check = Each<EachFlagHasEffect>,
    },
};

}  // namespace

RuleTable ServerCommandRules() { return kServerCommandRules; }

}  // namespace modellint
