#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/converter/shell/shell_word.h"

namespace modellint {

struct ShellCommand {
  std::vector<ShellWord> words{};  // The program and its arguments, without leading assignments. May be empty.
  std::vector<ShellWord> written_files{};
  // The working directory, for a script that is started in its own folder. Nothing if only a run can tell.
  std::optional<std::string> folder{};
  std::optional<Place> unclosed_quote{};
};

// Every simple command of a script, at any depth, in the order of the text. Calls of the script's own functions are
// left out. Nothing is run or expanded.
std::vector<ShellCommand> ReadShellCommands(const std::shared_ptr<const SourceText>& source);

}  // namespace modellint
