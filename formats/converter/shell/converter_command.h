#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "base/tree.h"
#include "formats/shell/shell_location.h"
#include "formats/shell/shell_script.h"
#include "formats/shell/shell_word.h"
#include "model/place.h"

// Finds the arguments of `tflite_convert` and `toco` in shell scripts and flagfiles. Nothing is ever run.
namespace modellint {

inline constexpr int kMaxFlagfileDepth = 32;

struct ConverterCommand {
  Place place{};
  std::vector<ShellWord> arguments{};
  ShellLocation location{};
  bool incomplete = false;                     // More arguments come from elsewhere, as with `xargs`.
  std::vector<Fault> faults{};                 // An unclosed quote, or a flagfile that cannot be included.
  std::vector<std::string> remade{};           // Paths among the arguments that the script writes before this command.
  bool follows_writer = false;                 // A program that ran before it may have written any path.
  std::vector<ShellWord> outside_flagfiles{};  // Those that it includes from outside the checked folder, unread.
  std::string pinned_to_1x_by{};               // The image or file by which it runs under TensorFlow 1, if any.

  // The display path that an argument names; nothing if only a run can tell.
  std::optional<std::string> Resolve(const ShellWord& path) const;
};

// See Model::IsOutside.
using OutsideTest = std::function<bool(const std::string& path)>;

// A file that ends in `.flags` is a flagfile, and any other a script.
bool IsFlagfileName(std::string_view path);

// `text` has the bytes of the file at `path`.
std::vector<ConverterCommand> FindConverterCommands(const Tree& tree, const std::string& path, std::string text,
                                                    const OutsideTest& is_outside = {});

// Whether a flagfile beside this one, or in the folder above or a folder below, includes it. It is then only a part.
bool IsIncludedFlagfile(const Tree& tree, const std::string& path);

// False for a script that runs no converter and for the flags of another program. A flagfile that cannot be read is
// taken to hold one, so that it is reported.
bool HoldsConverterCommand(const Tree& tree, const std::string& path);

}  // namespace modellint
