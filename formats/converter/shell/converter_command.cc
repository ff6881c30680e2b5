#include "formats/converter/shell/converter_command.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "formats/converter/shell/converter_program.h"
#include "formats/converter/shell/script_calls.h"

namespace modellint {
namespace {

using SharedSource = std::shared_ptr<const SourceText>;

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
  FlagLineReader(const Tree& tree, const OutsideTest& is_outside) : tree_(tree), is_outside_(is_outside) {}

  ConverterCommand Read(const SharedSource& source) && {
    command_.location.folder = FolderOf(source->path());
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
        Include(line.AfterEqualsSign().Trimmed());
      } else if (!IsFlagfileComment(line.text()) && !Trim(line.text()).empty()) {
        command_.arguments.push_back(line.Trimmed());
      }
    }
    open_files_.pop_back();
  }

  void Include(const ShellWord& name) {
    const std::string path = DisplayPath(JoinPath(FolderOf(name.file()), name.text()));
    if (std::ranges::find(open_files_, tree_.RealPath(path)) != open_files_.end()) return;
    if (is_outside_ && is_outside_(path)) {
      command_.outside_flagfiles.push_back(name);
      command_.incomplete = true;
      return;
    }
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
  const OutsideTest& is_outside_;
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

}  // namespace

std::optional<std::string> ConverterCommand::Resolve(const ShellWord& path) const {
  // An included flagfile's paths start from its own folder.
  return (path.file() == place.file ? location : ShellLocation{FolderOf(path.file())}).Resolve(path.text());
}

bool IsFlagfileName(std::string_view path) { return ExtensionOf(path) == ".flags"; }

std::vector<ConverterCommand> FindConverterCommands(const Tree& tree, const std::string& path, std::string text,
                                                    const OutsideTest& is_outside) {
  NormalizeText(text);
  const bool flagfile = IsFlagfileName(path);
  if (!flagfile && !MentionsConverter(text)) return {};
  const auto source = std::make_shared<const SourceText>(path, std::move(text));
  if (!flagfile || !IsLineForm(source->text())) return FindCallsInScript(source, flagfile);
  ConverterCommand command = FlagLineReader(tree, is_outside).Read(source);
  if (!LooksLikeConverterArguments(command.arguments) && command.outside_flagfiles.empty()) return {};
  return {std::move(command)};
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
