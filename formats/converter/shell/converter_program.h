#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "formats/converter/shell/shell_word.h"

namespace modellint {

struct ConverterCall {
  size_t program = 0;  // Positions among the command's words.
  size_t first_argument = 0;
  bool incomplete = false;  // A wrapper adds arguments.
  bool moved = false;       // A wrapper changes the working directory.
};

// Where the program is that wrappers such as `sudo` and `env` start, whichever it is. Nothing if there is none.
std::optional<ConverterCall> SkipWrappers(std::span<const ShellWord> words);

bool MentionsConverter(std::string_view text);
bool IsShellName(std::string_view name);
// Whether a command that begins with this word could lead to the converter.
bool MayStartConverter(const ShellWord& program);

// Looks past wrappers such as `sudo`, `env`, `bazel run` and `python -m` for `tflite_convert` or `toco`. Asking for the
// help text is no call.
std::optional<ConverterCall> FindConverterCall(std::span<const ShellWord> words);

// Whether these are the converter's arguments, whatever the program is called.
bool LooksLikeConverterArguments(std::span<const ShellWord> arguments);

}  // namespace modellint
