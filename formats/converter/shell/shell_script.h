#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/converter/shell/shell_lexer.h"
#include "formats/converter/shell/shell_location.h"
#include "formats/converter/shell/shell_word.h"

namespace modellint {

struct ShellCommand {
  std::vector<ShellWord> words{};  // The program and its arguments, without leading assignments. May be empty.
  std::vector<ShellWord> written_files{};
  ShellLocation location{};  // For a script that is started in its own folder.
  std::optional<Place> unclosed_quote{};
};

struct ShellScript {
  // Every simple command, at any depth, in the order of the text. Calls of the script's own functions are left out, but
  // for what a wrapping function makes of a converter's call.
  std::vector<ShellCommand> commands;
  std::optional<OpenShellPart> open_part;
};

// Nothing is run or expanded.
ShellScript ReadShellScript(const std::shared_ptr<const SourceText>& source);
// For the text of `sh -c`, which must outlive the result.
ShellScript ReadShellScript(const ShellWord& text, ShellLocation start);

}  // namespace modellint
