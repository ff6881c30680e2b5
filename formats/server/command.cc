#include "formats/server/command.h"

#include <algorithm>
#include <memory>
#include <utility>

#include <fmt/core.h>

#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "formats/shell/launch.h"
#include "formats/shell/programs.h"

namespace modellint {
namespace {

// Also from a mirror. The images for development start a shell.
bool IsStockServerImage(std::string_view image) {
  const size_t at = image.find(kServerImage);
  if (at == std::string_view::npos || (at > 0 && image[at - 1] != '/')) return false;
  const std::string_view tag = image.substr(at + kServerImage.size());
  return (tag.empty() || tag.starts_with(':') || tag.starts_with('@')) && !Contains(tag, "devel");
}

class ServerCallFinder {
 public:
  void AddScript(const ShellScript& script, int depth) {
    for (const ShellCommand& command : script.commands) AddCommand(command, depth);
    const auto& open = script.open_part;
    if (!open || fault || !MentionsServer(open->rest) || !Contains(open->rest, "--")) return;
    NoteUnclosed(open->place, open->kind);
  }

  std::vector<ServerCommand> commands;
  std::vector<CallExtent> extents;
  std::optional<EncodingFault> fault;

 private:
  void AddCommand(const ShellCommand& command, int depth) {
    const std::optional<ProgramCall> call = SkipWrappers(command.words);
    if (call && NameOf(command.words[call->program].text()) == kServerProgram) {
      ServerCommand server{.place = command.words[call->program].place(), .location = command.location};
      if (call->moved) server.location.folder.reset();
      std::vector<ShellWord> words(command.words.begin() + static_cast<std::ptrdiff_t>(call->first_argument),
                                   command.words.end());
      if (call->incomplete) words.push_back(command.words.back().UnknownAfter());
      Add(std::move(server), words, command);
      return;
    }
    const std::optional<ShellScript> launched = depth < kMaxLaunchDepth ? LaunchedBy(command) : std::nullopt;
    if (!launched) return;
    const ShellCommand* inner = launched->commands.empty() ? nullptr : &launched->commands.front();
    const ShellContainer* container = inner != nullptr ? inner->location.container.get() : nullptr;
    if (container != nullptr && container != command.location.container.get() && container->runs_entrypoint &&
        IsStockServerImage(container->image)) {
      Add({.place = container->image_place, .location = inner->location, .uses_image_defaults = true}, inner->words,
          command);
    } else if (!command.unclosed_quote) {
      AddScript(*launched, depth + 1);
    }
  }

  void Add(ServerCommand server, std::span<const ShellWord> words, const ShellCommand& written) {
    if (written.unclosed_quote) return NoteUnclosed(*written.unclosed_quote, "quote");
    server.arguments = ServerArguments(words);
    if (server.arguments.asks_for_help()) return;
    extents.push_back({written.words.front().place(), written.words.back().place()});
    commands.push_back(std::move(server));
  }

  void NoteUnclosed(const Place& place, std::string_view kind) {
    fault = EncodingFault{{place, std::string(kind),
                           fmt::format("this {} is never closed, so the server's call cannot run", kind),
                           fmt::format("close the {}", kind)}};
  }
};

// With unknown parts where the container may get it from elsewhere.
std::string ImageVariable(const ShellContainer& container, std::string_view name, std::string_view by_default,
                          Place& place) {
  const std::string unknown(1, ShellWord::kUnknownPart);
  std::string value = container.has_unknown_options ? unknown : std::string(by_default);
  for (const ShellWord& word : container.environment) {
    const std::string_view variable = Split(word.text(), '=').front();
    if (variable != name && !Contains(variable, unknown)) continue;
    value = variable == name && variable != word.text() ? word.AfterEqualsSign().text() : unknown;
    place = word.place();
  }
  return value;
}

}  // namespace

std::optional<ServerCommand::LoneModel> ServerCommand::FindLoneModel() const {
  if (!arguments.is_complete() || arguments.Text("model_config_file") != nullptr ||
      arguments.FailedToSet("model_config_file") != nullptr) {
    return std::nullopt;
  }
  LoneModel model{.name = "default", .base_path = "", .place = place};
  if (uses_image_defaults && arguments.FailedToSet("model_base_path") == nullptr) {
    const std::string root = ImageVariable(*location.container, "MODEL_BASE_PATH", "/models", model.place);
    model.name = ImageVariable(*location.container, "MODEL_NAME", "model", model.place);
    model.base_path = root + "/" + model.name;
  }
  if (const auto* name = arguments.Find("model_name")) model.name = name->value.text();
  if (const auto* path = arguments.Find("model_base_path")) {
    model.base_path = path->value.text();
    model.place = path->word.place();
  }
  return model.base_path.empty() ? std::nullopt : std::optional(std::move(model));
}

std::span<const ServerCommand> ServerCommand::AllIn(const Model& model) {
  return model.Derived<ServerScript>().commands;
}

ServerScript::ServerScript(const std::string& path, const std::string& bytes) {
  std::string text = bytes;
  NormalizeText(text);
  if (!MentionsServer(text)) return;
  ServerCallFinder finder;
  const auto source = std::make_shared<const SourceText>(path, std::move(text));
  finder.AddScript(ReadShellScript(source), 0);
  fault = finder.fault ? finder.fault : FindEncodingFault(bytes, finder.extents, "server");
  if (!fault || fault->ceiling != Severity::kError) commands = std::move(finder.commands);
}

ServerScript::ServerScript(const Model& model) {
  if (model.document() == nullptr && IsScriptName(model.source().file)) *this = At(model.tree(), model.source().file);
}

ServerScript ServerScript::At(const Tree& tree, const std::string& path) {
  return {path, tree.HeadOf(path, kMaxScriptBytes)};
}

bool IsScriptName(std::string_view name) {
  const std::string extension = ExtensionOf(name);
  return extension == ".sh" || extension == ".bash";
}

}  // namespace modellint
