#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "formats/converter/shell/shell_word.h"

namespace modellint {

struct ConverterCall {
  size_t program = 0;  // Positions among the command's words.
  size_t first_argument = 0;
  bool incomplete = false;  // A wrapper adds arguments.
  bool moved = false;       // A wrapper changes the working directory.
};

// Looks past wrappers such as `sudo`, `env`, `bazel run` and `python -m` for `tflite_convert` or `toco`. Asking for the
// help text is no call.
std::optional<ConverterCall> FindConverterCall(std::span<const ShellWord> words);

// Whether these are the converter's arguments, whatever the program is called.
bool LooksLikeConverterArguments(std::span<const ShellWord> arguments);

}  // namespace modellint
