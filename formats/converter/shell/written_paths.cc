#include "formats/converter/shell/written_paths.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "formats/shell/programs.h"

namespace modellint {
namespace {

constexpr std::string_view kProgramsWithoutOutput =
    " : . [ [[ cat chmod date declare du echo exit export false file for grep local ls mkdir printf pwd read readonly "
    "return set shift source test tflite_convert toco trap true type unset which ";

bool NamesOutput(std::string_view flag) {
  static constexpr std::array<std::string_view, 8> kStarts = {"--out",    "--export", "--dest",  "--dst",
                                                              "--target", "--save_",  "--save-", "--to_"};
  return flag == "-o" || flag == "-O" || flag == "--to" || flag == "--save" ||
         std::ranges::any_of(kStarts, [&](std::string_view start) { return flag.starts_with(start); });
}

// As in `python export_model.py out`.
bool NamesExporter(const ShellWord& word) {
  static constexpr std::array<std::string_view, 4> kVerbs = {"export", "freeze", "download", "train"};
  const std::string name = ToLower(NameOf(word.text()));
  return (name.ends_with(".py") || name.ends_with(".sh")) &&
         std::ranges::any_of(kVerbs, [&](std::string_view verb) { return Contains(name, verb); });
}

}  // namespace

void WrittenPaths::Add(const ShellCommand& command) {
  const auto note = [&](std::unordered_set<std::string>& set, std::string_view written) {
    if (auto path = command.location.Resolve(written)) set.insert(std::move(*path));
  };
  for (const ShellWord& file : command.written_files) note(paths_, file.text());
  const std::optional<ProgramCall> start = SkipWrappers(command.words);
  if (!start) return;
  const std::span<const ShellWord> words = std::span(command.words).subspan(start->program);
  const std::string program(NameOf(words[0].text()));
  may_have_others_ |= !Contains(kProgramsWithoutOutput, " " + program + " ");
  const bool copies = program == "cp" || program == "mv" || program == "ln" || program == "rsync";
  const bool exports = std::ranges::any_of(words.first(std::min<size_t>(words.size(), 3)), NamesExporter);
  for (size_t i = 1; i < words.size(); ++i) {
    const std::string_view text = words[i].text();
    const std::string_view value = text.substr(text.find('=') + 1);
    const bool follows_flag = NamesOutput(words[i - 1].text()) && !Contains(words[i - 1].text(), "=");
    if (follows_flag || program == "rm" || (Contains(text, "=") && NamesOutput(text.substr(0, text.find('='))))) {
      note(folders_, value);
    } else if (exports || (copies && i + 1 == words.size())) {
      note(paths_, value);
    } else if (copies) {
      note(paths_, JoinPath(words.back().text(), NameOf(text)));
    } else if (program == "wget") {
      note(paths_, NameOf(text));
    }
  }
}

bool WrittenPaths::Has(const std::string& path) const {
  return paths_.contains(path) || paths_.contains(JoinPath(path, "saved_model.pb")) || folders_.contains(path) ||
         folders_.contains(FolderOf(path));
}

}  // namespace modellint
