#include "formats/converter/shell/converter_command.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "formats/converter/shell/converter_program.h"
#include "formats/converter/shell/shell_script.h"

namespace modellint {
namespace {

using SharedSource = std::shared_ptr<const SourceText>;

bool IsFlagfileName(std::string_view path) { return ExtensionOf(path) == ".flags"; }

std::optional<std::string> ResolveFrom(const std::optional<std::string>& folder, const ShellWord& path) {
  const std::string& text = path.text();
  if (!path.known() || text.empty() || text.starts_with('~') || Contains(text, "://")) return std::nullopt;
  if (!folder && !text.starts_with('/')) return std::nullopt;
  return DisplayPath(JoinPath(folder.value_or("."), text));
}

// What follows `=`, or else the whole word.
ShellWord ValueOfArgument(const ShellWord& word) { return word.Part(word.text().find('=') + 1); }

// Adds the paths that a command plainly writes: a copy of one in the checkout may be stale.
void NoteWrittenPaths(const ShellCommand& command, std::unordered_set<std::string>& written) {
  const auto note = [&](const ShellWord& word) {
    if (auto path = ResolveFrom(command.folder, word)) written.insert(std::move(*path));
  };
  std::ranges::for_each(command.written_files, note);
  const std::vector<ShellWord>& words = command.words;
  for (size_t i = 1; i < words.size(); ++i) {
    const std::string& text = words[i].text();
    if (!text.starts_with("--out") && !text.starts_with("--export") && text != "-o" && text != "-O") continue;
    if (Contains(text, "=")) {
      note(ValueOfArgument(words[i]));
    } else if (i + 1 < words.size()) {
      note(words[i + 1]);
    }
  }
  if (words.size() < 2) return;
  const std::string_view program = NameOf(words[0].text());
  if (program == "cp" || program == "mv" || program == "ln" || program == "rm") note(words.back());
}

ConverterCommand MakeConverterCommand(const ShellCommand& shell, const ConverterCall& call,
                                      const std::unordered_set<std::string>& written) {
  ConverterCommand command{.place = shell.words[call.program].place(), .incomplete = call.incomplete};
  if (!call.moved) command.folder = shell.folder;
  if (shell.unclosed_quote) {
    command.faults.push_back(
        {*shell.unclosed_quote, "quote", "this quote is never closed, so the command cannot run", "close the quote"});
    command.incomplete = true;
    return command;
  }
  for (const ShellWord& argument : std::span(shell.words).subspan(call.first_argument)) {
    command.arguments.push_back(argument);
    if (written.empty()) continue;
    auto path = command.Resolve(ValueOfArgument(argument));
    if (path && written.contains(*path)) command.remade.push_back(std::move(*path));
  }
  return command;
}

// In a flagfile the program may have any name: it is all that comes before the first flag.
std::optional<ConverterCall> FindCallOfAnyProgram(const ShellCommand& command) {
  const std::vector<ShellWord>& words = command.words;
  if (!LooksLikeConverterArguments(words) &&
      !(command.unclosed_quote && Contains(words.back().text(), "--output_file"))) {
    return std::nullopt;
  }
  auto first = std::ranges::find_if(words, [](const ShellWord& word) { return word.text().starts_with("--"); });
  if (first != words.end() && first->text() == "--") ++first;
  return ConverterCall{.first_argument = static_cast<size_t>(first - words.begin())};
}

std::vector<ConverterCommand> FindInShellText(const SharedSource& source, bool any_program) {
  const std::vector<ShellCommand> script = ReadShellCommands(source);
  std::vector<ConverterCommand> commands;
  std::unordered_set<std::string> written;
  for (const ShellCommand& command : script) {
    if (const auto call = FindConverterCall(command.words)) {
      commands.push_back(MakeConverterCommand(command, *call, written));
    }
    NoteWrittenPaths(command, written);
  }
  if (commands.empty() && any_program && !script.empty() && !script[0].words.empty()) {
    if (const auto call = FindCallOfAnyProgram(script[0]))
      commands.push_back(MakeConverterCommand(script[0], *call, {}));
  }
  return commands;
}

bool IsFlagfileComment(std::string_view line) { return line.starts_with('#') || line.starts_with("//"); }

bool IsIncludeLine(std::string_view line) { return line.starts_with("--flagfile=") || line.starts_with("-flagfile="); }

bool IsLineForm(std::string_view text) {
  for (const std::string_view line : Split(text, '\n')) {
    const std::string_view trimmed = Trim(line);
    if (!trimmed.empty() && !IsFlagfileComment(trimmed)) return trimmed.starts_with('-');
  }
  return false;
}

// Reads the form of Abseil's flagfiles: one argument a line, and `--flagfile=` to include another file.
class FlagLineReader {
 public:
  explicit FlagLineReader(const Tree& tree) : tree_(tree) {}

  ConverterCommand Read(const SharedSource& source) && {
    command_.folder = FolderOf(source->path());
    AddLines(source);
    command_.place = InFile(source->path(), 1, 1);
    if (!command_.arguments.empty() && command_.arguments[0].file() == source->path()) {
      command_.place = command_.arguments[0].place();
    }
    return std::move(command_);
  }

 private:
  void AddLines(const SharedSource& source) {
    open_files_.push_back(tree_.RealPath(source->path()));
    for (const ShellWord& line : ShellWord::Verbatim(source, 0, source->text().size()).SplitAt('\n')) {
      if (IsIncludeLine(line.text())) {
        Include(ValueOfArgument(line).Trimmed());
      } else if (!IsFlagfileComment(line.text()) && !Trim(line.text()).empty()) {
        command_.arguments.push_back(line.Trimmed());
      }
    }
    open_files_.pop_back();
  }

  void Include(const ShellWord& name) {
    const std::string path = DisplayPath(JoinPath(FolderOf(name.file()), name.text()));
    if (std::ranges::find(open_files_, tree_.RealPath(path)) != open_files_.end()) return;
    Result<std::string> text = ReadIncluded(path);
    if (!text) {
      command_.faults.push_back({name.place(), name.text(),
                                 fmt::format("flagfile '{}' cannot be included: {}", name.text(), text.error().message),
                                 "give its path from the folder of the file that includes it"});
      command_.incomplete = true;
      return;
    }
    NormalizeText(*text);
    AddLines(std::make_shared<const SourceText>(path, std::move(*text)));
  }

  Result<std::string> ReadIncluded(const std::string& path) {
    if (open_files_.size() >= kMaxFlagfileDepth) return Fail("flagfiles nest more than {} deep", kMaxFlagfileDepth);
    if (included_bytes_ > kMaxScriptBytes) return Fail("the included files exceed {}", HumanBytes(kMaxScriptBytes));
    Result<std::string> text = tree_.Read(path, kMaxScriptBytes);
    if (text) included_bytes_ += text->size();
    return text;
  }

  const Tree& tree_;
  ConverterCommand command_;
  std::vector<std::string> open_files_;
  uint64_t included_bytes_ = 0;
};

// A few are enough: this is a courtesy to shared files, and must stay cheap in a folder of thousands.
std::vector<std::string> FlagfilesNear(const Tree& tree, const std::string& path) {
  constexpr size_t kMostPaths = 200;
  std::vector<std::string> folders = {FolderOf(path), DisplayPath(JoinPath(FolderOf(path), ".."))};
  std::vector<std::string> flagfiles;
  for (size_t i = 0; i < folders.size(); ++i) {
    for (const FolderEntry& entry : tree.EntriesOf(folders[i])) {
      if (entry.type == EntryType::kFile && IsFlagfileName(entry.name))
        flagfiles.push_back(JoinPath(folders[i], entry.name));
      if (flagfiles.size() == kMostPaths) return flagfiles;
      if (i == 0 && entry.type == EntryType::kFolder && folders.size() < kMostPaths) {
        folders.push_back(JoinPath(folders[i], entry.name));
      }
    }
  }
  return flagfiles;
}

bool IncludesFlagfile(const Tree& tree, const std::string& includer, const std::string& path) {
  const Result<std::string> text = tree.Read(includer, kMaxScriptBytes);
  return text && std::ranges::any_of(Split(*text, '\n'), [&](std::string_view line) {
           return IsIncludeLine(line) &&
                  DisplayPath(JoinPath(FolderOf(includer), Trim(line.substr(line.find('=') + 1)))) == path;
         });
}

bool MentionsConverter(std::string_view text) { return Contains(text, "tflite_convert") || Contains(text, "toco"); }

}  // namespace

std::optional<std::string> ConverterCommand::Resolve(const ShellWord& path) const {
  // An included flagfile's paths start from its own folder.
  return ResolveFrom(path.file() == place.file ? folder : FolderOf(path.file()), path);
}

std::vector<ConverterCommand> FindConverterCommands(const Tree& tree, const std::string& path, std::string text) {
  NormalizeText(text);
  const bool flagfile = IsFlagfileName(path);
  if (!flagfile && !MentionsConverter(text)) return {};
  const auto source = std::make_shared<const SourceText>(path, std::move(text));
  if (!flagfile || !IsLineForm(source->text())) return FindInShellText(source, flagfile);
  ConverterCommand command = FlagLineReader(tree).Read(source);
  if (!LooksLikeConverterArguments(command.arguments)) return {};
  return {std::move(command)};
}

Result<std::vector<ConverterCommand>> ReadConverterCommands(const Tree& tree, const std::string& path) {
  Result<std::string> text = tree.Read(path, kMaxScriptBytes);
  if (!text) return text.error();
  return FindConverterCommands(tree, path, std::move(*text));
}

bool IsIncludedFlagfile(const Tree& tree, const std::string& path) {
  return IsFlagfileName(path) && std::ranges::any_of(FlagfilesNear(tree, path), [&](const std::string& other) {
           return other != path && IncludesFlagfile(tree, other, path);
         });
}

bool HoldsConverterCommand(const Tree& tree, const std::string& path) {
  const Result<File> file = tree.Open(path);
  if (!file) return IsFlagfileName(path);
  // A larger script is most often an installer with an archive at its end. Its start tells whether to refuse it.
  Result<std::string> text = file->Read(0, kMaxScriptBytes);
  if (!text) return IsFlagfileName(path);
  return !FindConverterCommands(tree, path, std::move(*text)).empty();
}

}  // namespace modellint
