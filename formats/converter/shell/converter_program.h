#pragma once

#include <optional>
#include <span>

#include "formats/shell/programs.h"
#include "formats/shell/shell_word.h"

namespace modellint {

// Looks past wrappers such as `sudo`, `env`, `bazel run` and `python -m` for `tflite_convert` or `toco`. Asking for the
// help text is no call.
std::optional<ProgramCall> FindConverterCall(std::span<const ShellWord> words);

// Whether these are the converter's arguments, whatever the program is called.
bool LooksLikeConverterArguments(std::span<const ShellWord> arguments);

}  // namespace modellint
