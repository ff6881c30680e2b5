#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/shell/shell_lexer.h"
#include "formats/shell/shell_location.h"
#include "formats/shell/shell_word.h"

namespace modellint {

// Of a script, or of a flagfile with all that it includes.
inline constexpr uint64_t kMaxScriptBytes = uint64_t{4} << 20U;

struct ShellCommand {
  std::vector<ShellWord> words{};  // The program and its arguments, without leading assignments. May be empty.
  std::vector<ShellWord> written_files{};
  ShellLocation location{};  // For a script that is started in its own folder.
  std::optional<Place> unclosed_quote{};
};

struct ShellScript {
  // Every simple command, at any depth, in the order of the text. Calls of the script's own functions are left out, but
  // for what a wrapping function makes of a call of the converter or the server.
  std::vector<ShellCommand> commands;
  std::optional<OpenShellPart> open_part;
};

// Nothing is run or expanded.
ShellScript ReadShellScript(const std::shared_ptr<const SourceText>& source);
// For the text of `sh -c`, which must outlive the result.
ShellScript ReadShellScript(const ShellWord& text, ShellLocation start);

}  // namespace modellint
