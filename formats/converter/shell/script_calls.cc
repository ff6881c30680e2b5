#include "formats/converter/shell/script_calls.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "base/text.h"
#include "formats/converter/shell/converter_program.h"
#include "formats/converter/shell/written_paths.h"
#include "formats/shell/launch.h"
#include "formats/shell/shell_script.h"

namespace modellint {
namespace {

// For text that cannot be split into commands: the converter's name, and then a flag or a variable.
bool SeemsToCallConverter(std::string_view text) {
  for (const std::string_view name : {"tflite_convert", "toco"}) {
    for (size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
      const size_t end = at + name.size();
      const size_t next = text.find_first_not_of(" \t\n\\\"", end);
      if (next == std::string_view::npos || next == end) continue;
      if (text.substr(next).starts_with("--") || text[next] == '$') return true;
    }
  }
  return false;
}

// In a flagfile the program may have any name: it is all that comes before the first flag.
std::optional<ProgramCall> FindCallOfAnyProgram(const ShellCommand& command) {
  const std::vector<ShellWord>& words = command.words;
  if (!LooksLikeConverterArguments(words) &&
      !(command.unclosed_quote && Contains(words.back().text(), "--output_file"))) {
    return std::nullopt;
  }
  auto first = std::ranges::find_if(words, [](const ShellWord& word) { return word.text().starts_with("--"); });
  if (first != words.end() && first->text() == "--") ++first;
  return ProgramCall{.first_argument = static_cast<size_t>(first - words.begin())};
}

class CallFinder {
 public:
  std::vector<ConverterCommand> Find(const std::shared_ptr<const SourceText>& source, bool any_program) && {
    const ShellScript script = ReadShellScript(source);
    AddScript(script, 0);
    if (calls_.empty() && any_program && !script.commands.empty() && !script.commands[0].words.empty()) {
      written_ = {};
      if (const auto call = FindCallOfAnyProgram(script.commands[0])) AddCall(script.commands[0], *call);
    }
    return std::move(calls_);
  }

 private:
  void AddScript(const ShellScript& script, int depth) {
    for (const ShellCommand& command : script.commands) AddCommand(command, depth);
    // A call that holds the quote has this fault already.
    if (!script.open_part || (!calls_.empty() && !calls_.back().faults.empty())) return;
    const OpenShellPart& open = *script.open_part;
    if (!SeemsToCallConverter(open.rest)) return;
    ConverterCommand& hidden = calls_.emplace_back(ConverterCommand{.place = open.place, .incomplete = true});
    hidden.faults.push_back({open.place, std::string(open.kind),
                             fmt::format("this {} is never closed, so the converter's call cannot run", open.kind),
                             fmt::format("close the {}", open.kind)});
  }

  void AddCommand(const ShellCommand& command, int depth) {
    if (const auto call = FindConverterCall(command.words)) {
      AddCall(command, *call);
    } else if (depth < kMaxLaunchDepth && !command.unclosed_quote && AddLaunched(command, depth + 1)) {
      written_.Add({.written_files = command.written_files, .location = command.location});
      return;
    }
    written_.Add(command);
  }

  // False if the command starts no shell and no container.
  bool AddLaunched(const ShellCommand& command, int depth) {
    const std::optional<ShellScript> launched = LaunchedBy(command);
    if (!launched || (launched->commands.size() == 1 && launched->commands[0].words.empty())) return false;
    AddScript(*launched, depth);
    return true;
  }

  void AddCall(const ShellCommand& shell, const ProgramCall& call) {
    ConverterCommand& command = calls_.emplace_back(ConverterCommand{
        .place = shell.words[call.program].place(), .location = shell.location, .incomplete = call.incomplete});
    if (call.moved) command.location.folder.reset();
    if (shell.unclosed_quote) {
      command.faults.push_back(
          {*shell.unclosed_quote, "quote", "this quote is never closed, so the command cannot run", "close the quote"});
      command.incomplete = true;
      return;
    }
    command.follows_writer = written_.may_have_others();
    for (const ShellWord& argument : std::span(shell.words).subspan(call.first_argument)) {
      command.arguments.push_back(argument);
      if (!written_.has_paths()) continue;
      auto path = command.Resolve(argument.AfterEqualsSign());
      if (path && written_.Has(*path)) command.remade.push_back(std::move(*path));
    }
  }

  std::vector<ConverterCommand> calls_;
  WrittenPaths written_;
};

}  // namespace

std::vector<ConverterCommand> FindCallsInScript(const std::shared_ptr<const SourceText>& source, bool any_program) {
  return CallFinder().Find(source, any_program);
}

}  // namespace modellint
