#include "formats/shell/launch.h"

#include <span>
#include <string>
#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "formats/shell/container_command.h"
#include "formats/shell/programs.h"

namespace modellint {
namespace {

// The text that `bash -ec TEXT` runs; null for any other command.
const ShellWord* TextOfShell(std::span<const ShellWord> words) {
  if (!IsShellName(NameOf(words[0].text()))) return nullptr;
  bool runs_text = false;
  for (size_t i = 1; i < words.size(); ++i) {
    const std::string& text = words[i].text();
    if (!text.starts_with('-') && !text.starts_with('+')) return runs_text ? &words[i] : nullptr;
    if (text.starts_with("--")) continue;
    runs_text |= Contains(text, "c");
    if (text.ends_with('o') || text.ends_with('O')) ++i;
  }
  return nullptr;
}

}  // namespace

std::optional<ShellScript> LaunchedBy(const ShellCommand& command) {
  const std::optional<ProgramCall> start = SkipWrappers(command.words);
  if (!start) return std::nullopt;
  if (const ShellWord* text = TextOfShell(std::span(command.words).subspan(start->program))) {
    ShellLocation location = command.location;
    if (start->moved) location.folder.reset();
    return ReadShellScript(*text, std::move(location));
  }
  std::optional<ShellCommand> inner = CommandInContainer(command, start->program);
  if (!inner) return std::nullopt;
  if (start->incomplete) inner->words.push_back(command.words.back().UnknownAfter());
  return ShellScript{.commands = {std::move(*inner)}, .open_part = {}};
}

}  // namespace modellint
