#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "base/tree.h"
#include "formats/converter/shell/shell_word.h"
#include "model/place.h"

// Finds the arguments of `tflite_convert` and `toco` in shell scripts and flagfiles. Nothing is ever run.
namespace modellint {

// Of a script, or of a flagfile with all that it includes.
inline constexpr uint64_t kMaxScriptBytes = uint64_t{4} << 20U;
inline constexpr int kMaxFlagfileDepth = 32;

struct ConverterCommand {
  Place place{};
  std::vector<ShellWord> arguments{};
  // What relative paths start from. Nothing if only a run can tell.
  std::optional<std::string> folder{};
  bool incomplete = false;            // More arguments come from elsewhere, as with `xargs`.
  std::vector<Fault> faults{};        // An unclosed quote, or a flagfile that cannot be included.
  std::vector<std::string> remade{};  // Paths among the arguments that the script writes before this command.

  // The display path that an argument names; nothing if only a run can tell.
  std::optional<std::string> Resolve(const ShellWord& path) const;
};

// A file that ends in `.flags` is a flagfile, and any other a script.
Result<std::vector<ConverterCommand>> ReadConverterCommands(const Tree& tree, const std::string& path);
// The same for text that is at hand.
std::vector<ConverterCommand> FindConverterCommands(const Tree& tree, const std::string& path, std::string text);

// Whether a flagfile beside this one, or in the folder above or a folder below, includes it. It is then only a part.
bool IsIncludedFlagfile(const Tree& tree, const std::string& path);

// False for a script that runs no converter and for the flags of another program. A flagfile that cannot be read is
// taken to hold one, so that it is reported.
bool HoldsConverterCommand(const Tree& tree, const std::string& path);

}  // namespace modellint
