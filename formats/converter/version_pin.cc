#include "formats/converter/version_pin.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include <re2/re2.h>

#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"

namespace modellint {
namespace {

// Among several, the greatest counts.
enum class Pinned : uint8_t { kNothing, kOther, kTensorFlow1 };

Pinned PinOfLine(const std::string& line) {
  // As pip, conda, Pipenv and Poetry spell a requirement, and as images are tagged.
  static const re2::RE2 first(
      R"((?i)(?:^|[\s"'\[,:])(?:intel-|nvidia-)?tensorflow(?:[-_][cg]pu)?["']?\s*(?:=\s*(?:\{\s*version\s*=\s*)?["'])?\s*)"
      R"((?:[<>!]=?\s*[\d.*]+\s*,\s*)*(?:(?:={1,3}|~=?|\^|<=?)?\s*1\.\d+|={1,2}\s*1\b|<\s*2(?:\.0)*(?:$|[^\d.])))"
      R"(|/tensorflow:(?:1\.\d|[\d.]+-tf1))");
  static const re2::RE2 any(
      R"((?i)(?:^|[\s"'\[,])tensorflow(?:[-_][cg]pu)?(?:\s*[=<>~!]|\s*$)|tensorflow/tensorflow\b)");
  if (re2::RE2::PartialMatch(line, first)) return Pinned::kTensorFlow1;
  return re2::RE2::PartialMatch(line, any) ? Pinned::kOther : Pinned::kNothing;
}

// Only lines with `marker` count.
Pinned PinOfFile(const Tree& tree, const std::string& path, std::string_view marker) {
  constexpr uint64_t kMostBytes = uint64_t{256} << 10U;
  std::string text = tree.HeadOf(path, kMostBytes);
  NormalizeText(text);
  Pinned pinned = Pinned::kNothing;
  for (const std::string_view line : Split(text, '\n')) {
    const std::string_view code = line.substr(0, line.find('#'));
    if (Contains(code, marker) && Contains(ToLower(code), "tensorflow"))
      pinned = std::max(pinned, PinOfLine(std::string(code)));
  }
  return pinned;
}

std::vector<std::string> RequirementFilesIn(const Tree& tree, const std::string& folder) {
  static constexpr std::array<std::string_view, 8> kStarts = {"requirements", "environment", "conda",     "Pipfile",
                                                              "pyproject.",   "setup.py",    "setup.cfg", "Dockerfile"};
  std::vector<std::string> paths;
  const Listing entries = tree.EntriesOf(folder);
  for (const std::string_view start : kStarts) {
    for (const FolderEntry& entry : entries.StartingWith(start)) {
      if (entry.type == EntryType::kFile) paths.push_back(JoinPath(folder, entry.name));
    }
  }
  const std::string inner = JoinPath(folder, "requirements");
  for (const FolderEntry& entry : tree.EntriesOf(inner)) {
    if (entry.type == EntryType::kFile) paths.push_back(JoinPath(inner, entry.name));
  }
  return paths;
}

}  // namespace

std::string VersionPins::WhatPinsTensorFlow1(const ConverterCommand& command) {
  if (const auto& container = command.location.container) {
    const std::string& image = container->image;
    const Pinned pinned = PinOfLine(image);
    const size_t unknown = image.find(ShellWord::kUnknownPart);
    if (pinned == Pinned::kTensorFlow1) return image.substr(0, unknown);
    if (pinned == Pinned::kOther && unknown == std::string::npos) return "";
  }
  if (!in_files_) in_files_ = SearchFiles();
  return *in_files_;
}

std::string VersionPins::SearchFiles() const {
  constexpr int kMostLevels = 8;
  if (const Pinned own = PinOfFile(tree_, script_, " install "); own != Pinned::kNothing)
    return own == Pinned::kTensorFlow1 ? script_ : "";
  std::string folder = FolderOf(script_);
  for (int level = 0; level < kMostLevels; ++level) {
    bool is_decided = tree_.Exists(JoinPath(folder, ".git"));
    for (const std::string& path : RequirementFilesIn(tree_, folder)) {
      const Pinned pinned = PinOfFile(tree_, path, "");
      if (pinned == Pinned::kTensorFlow1) return path;
      is_decided |= pinned == Pinned::kOther;
    }
    if (is_decided) break;
    folder = DisplayPath(JoinPath(folder, ".."));
  }
  return "";
}

}  // namespace modellint
