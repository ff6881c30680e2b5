#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "formats/shell/shell_word.h"

// The programs whose calls are checked, which are the converter and the server, and those that can start them.
namespace modellint {

inline constexpr std::string_view kServerProgram = "tensorflow_model_server";
inline constexpr std::string_view kServerImage = "tensorflow/serving";

struct ProgramCall {
  size_t program = 0;  // Positions among the command's words.
  size_t first_argument = 0;
  bool incomplete = false;  // A wrapper adds arguments.
  bool moved = false;       // A wrapper changes the working directory.
};

// Where the program is that wrappers such as `sudo` and `env` start, whichever it is. Nothing if there is none.
std::optional<ProgramCall> SkipWrappers(std::span<const ShellWord> words);

bool IsConverterName(std::string_view name);
bool IsShellName(std::string_view name);
bool IsBazelName(std::string_view name);

bool MentionsConverter(std::string_view text);
bool MentionsServer(std::string_view text);
// Whether a command that begins with this word could lead to the converter or the server.
bool MayStartCheckedProgram(const ShellWord& program);

}  // namespace modellint
