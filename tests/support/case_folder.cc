#include "tests/support/case_folder.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "report/wording.h"
#include "tests/support/encoders.h"
#include "tests/support/paths.h"

namespace modellint {
namespace {

Status ReplaceOnce(std::string& text, std::string_view from, std::string_view to) {
  const size_t found = text.find(from);
  if (found == std::string::npos) return Fail("the file does not hold '{}'", from);
  if (text.find(from, found + 1) != std::string::npos) return Fail("the file holds '{}' more than once", from);
  text.replace(found, from.size(), to);
  return {};
}

Status ApplyTextEdits(std::string& text, std::string_view edits) {
  if (edits.empty()) return Fail("there is no edit");
  if (const size_t arrow = edits.find("\n=>\n"); arrow != std::string_view::npos) {
    std::string_view to = edits.substr(arrow + 4);
    if (to.ends_with('\n')) to.remove_suffix(1);
    return ReplaceOnce(text, edits.substr(0, arrow), to);
  }
  for (const std::string_view line : Split(edits, '\n')) {
    if (line.empty()) continue;
    const size_t arrow = (std::string(line) + " ").find(" => ");
    if (arrow == std::string::npos) return Fail("'{}' is not OLD => NEW", line);
    const std::string_view to = line.substr(std::min(arrow + 4, line.size()));
    if (Status replaced = ReplaceOnce(text, line.substr(0, arrow), to); !replaced) return replaced;
  }
  return {};
}

// Fails unless `count` bytes follow the offset.
Result<size_t> OffsetInto(const std::string& bytes, const std::string& word, size_t count) {
  const auto offset = ParseNumber<int64_t>(word);
  if (!offset) return Fail("'{}' is not a number", word);
  const auto size = static_cast<int64_t>(bytes.size());
  const int64_t position = *offset < 0 ? size + *offset : *offset;
  if (position < 0 || position + static_cast<int64_t>(count) > size) return Fail("the file has {} bytes", size);
  return static_cast<size_t>(position);
}

}  // namespace

Status CaseFolder::Apply(const CaseSection& section) {
  struct Action {
    std::string_view name;
    size_t fewest_words;
    size_t most_words;
    Status (CaseFolder::*run)(const Words&, const std::string&);
  };
  static constexpr Action kActions[] = {
      {"include", 1, 2, &CaseFolder::Include},     {"example", 1, 2, &CaseFolder::Example},
      {"decode", 3, 3, &CaseFolder::Decode},       {"edit", 1, 1, &CaseFolder::Edit},
      {"extend", 1, 1, &CaseFolder::Extend},       {"encode", 3, 3, &CaseFolder::Encode},
      {"truncate", 2, 2, &CaseFolder::Truncate},   {"flip", 2, 2, &CaseFolder::Flip},
      {"overwrite", 2, 2, &CaseFolder::Overwrite}, {"append", 1, 1, &CaseFolder::Append},
      {"remove", 1, 1, &CaseFolder::Remove},       {"move", 2, 2, &CaseFolder::Move},
      {"copy", 2, 2, &CaseFolder::Copy},           {"crlf", 1, 1, &CaseFolder::Crlf},
      {"shell", 0, 0, &CaseFolder::Shell},         {"env", 1, 1, &CaseFolder::Env},
      {"pack", 4, 4, &CaseFolder::Pack},
  };
  const std::string& first = section.words.front();
  const Words rest(section.words.begin() + 1, section.words.end());
  for (const Action& action : kActions) {
    if (action.name != first) continue;
    if (rest.size() < action.fewest_words || rest.size() > action.most_words) return Fail("wrong number of words");
    return (this->*action.run)(rest, section.text);
  }
  if (!rest.empty() && (rest.size() != 2 || rest[0] != "as")) return Fail("'{}' is no kind of section", first);
  drafts_[Placed(first)] = {.text = section.text, .encoding = rest.empty() ? "text" : rest[1]};
  return {};
}

Status CaseFolder::Flush() {
  for (auto& [path, draft] : drafts_) {
    if (std::exchange(draft.written, true)) continue;
    const auto files = EncodeAs(draft.encoding, path, draft.text);
    if (!files) return Fail("cannot encode '{}' as {}: {}", path, draft.encoding, files.error().message);
    for (const auto& [file, bytes] : *files) {
      if (Status written = sandbox_.Write(file, bytes); !written) return written;
    }
  }
  return {};
}

Status CaseFolder::Include(const Words& words, const std::string& /*text*/) {
  const auto fixture = ReadCaseFile(SourcePath("tests/fixtures/" + words[0] + ".case"));
  if (!fixture) return fixture.error();
  const std::string outer_base = std::exchange(base_, words.size() > 1 ? Placed(words[1]) : base_);
  for (const CaseSection& section : fixture->shared) {
    const Status applied = Apply(section);
    if (!applied) return Fail("{}:{}: {}", fixture->path, section.lines.begin + 1, applied.error().message);
  }
  base_ = outer_base;
  return {};
}

Status CaseFolder::Example(const Words& words, const std::string& /*text*/) {
  return CopyTree(SourcePath("examples/" + words[0]), words.size() > 1 ? words[1] : std::string(NameOf(words[0])));
}

Status CaseFolder::Decode(const Words& words, const std::string& /*text*/) {
  if (Status flushed = Flush(); !flushed) return flushed;
  const auto bytes = sandbox_.Read(Placed(words[0]));
  if (!bytes) return bytes.error();
  const auto text = BinaryToTextMessage(words[2], *bytes);
  if (!text) return text.error();
  drafts_[Placed(words[0])] = {.text = *text, .encoding = words[2]};
  return {};
}

Status CaseFolder::Edit(const Words& words, const std::string& text) {
  const auto draft = DraftOf(words[0]);
  if (!draft) return draft.error();
  return ApplyTextEdits((*draft)->text, text);
}

Status CaseFolder::Extend(const Words& words, const std::string& text) {
  const auto draft = DraftOf(words[0]);
  if (!draft) return draft.error();
  (*draft)->text += text;
  return {};
}

Status CaseFolder::Encode(const Words& words, const std::string& /*text*/) {
  const auto draft = DraftOf(words[0]);
  if (!draft) return draft.error();
  (*draft)->encoding = words[2];
  return {};
}

Status CaseFolder::Truncate(const Words& words, const std::string& /*text*/) {
  return ChangeBytes(words[0], [&](std::string& bytes) -> Status {
    const auto size = OffsetInto(bytes, words[1], 1);
    if (!size) return size.error();
    bytes.resize(*size);
    return {};
  });
}

Status CaseFolder::Flip(const Words& words, const std::string& /*text*/) {
  return ChangeBytes(words[0], [&](std::string& bytes) -> Status {
    const auto offset = OffsetInto(bytes, words[1], 1);
    if (!offset) return offset.error();
    bytes[*offset] ^= 1;
    return {};
  });
}

Status CaseFolder::Overwrite(const Words& words, const std::string& text) {
  const auto patch = UnescapeBytes(text);
  if (!patch) return patch.error();
  return ChangeBytes(words[0], [&](std::string& bytes) -> Status {
    const auto offset = OffsetInto(bytes, words[1], patch->size());
    if (!offset) return offset.error();
    bytes.replace(*offset, patch->size(), *patch);
    return {};
  });
}

Status CaseFolder::Append(const Words& words, const std::string& text) {
  const auto tail = UnescapeBytes(text);
  if (!tail) return tail.error();
  return ChangeBytes(words[0], [&](std::string& bytes) -> Status {
    bytes += *tail;
    return {};
  });
}

Status CaseFolder::Remove(const Words& words, const std::string& /*text*/) {
  if (Status flushed = Flush(); !flushed) return flushed;
  if (std::filesystem::remove_all(sandbox_.PathOf(Placed(words[0]))) == 0) return Fail("there is no such file");
  return {};
}

Status CaseFolder::Move(const Words& words, const std::string& text) {
  if (Status copied = Copy(words, text); !copied) return copied;
  return Remove(words, text);
}

Status CaseFolder::Copy(const Words& words, const std::string& /*text*/) {
  if (Status copied = CopyTree(sandbox_.PathOf(Placed(words[0])), words[1]); !copied) return copied;
  // The copies' texts can be edited too.
  const std::string from = Placed(words[0]);
  for (const auto& [path, draft] : std::map(drafts_)) {
    if (path == from || path.starts_with(from + "/")) drafts_[Placed(words[1]) + path.substr(from.size())] = draft;
  }
  return {};
}

Status CaseFolder::Pack(const Words& words, const std::string& text) {
  if (!IsArchiveEncoding(words[3])) return Fail("'{}' is no kind of archive", words[3]);
  if (Status flushed = Flush(); !flushed) return flushed;
  const std::string folder = Placed(words[0]);
  EncodedFiles files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(sandbox_.PathOf(folder))) {
    if (!entry.is_regular_file()) continue;
    const std::string name = entry.path().lexically_relative(sandbox_.PathOf(folder)).string();
    const auto bytes = sandbox_.Read(JoinPath(folder, name));
    if (!bytes) return bytes.error();
    files[name] = *bytes;
  }
  if (Status removed = Remove(words, text); !removed) return removed;
  return sandbox_.Write(Placed(words[1]), PackFiles(words[3], files));
}

Status CaseFolder::Crlf(const Words& words, const std::string& /*text*/) {
  return ChangeBytes(words[0], [](std::string& bytes) -> Status {
    bytes = ReplaceEvery(bytes, "\n", "\r\n");
    return {};
  });
}

Status CaseFolder::Shell(const Words& /*words*/, const std::string& text) {
  if (Status flushed = Flush(); !flushed) return flushed;
  const ShellResult result = sandbox_.Run(fmt::format("set -ex\ncd '{}'\n{}", base_, text));
  if (result.status != 0) return Fail("the script exits with {}\n{}{}", result.status, result.out, result.err);
  return {};
}

Status CaseFolder::Env(const Words& words, const std::string& /*text*/) {
  const size_t equals = words[0].find('=');
  if (equals == std::string::npos) return Fail("'{}' is not NAME=VALUE", words[0]);
  sandbox_.SetVariable(words[0].substr(0, equals), words[0].substr(equals + 1));
  return {};
}

std::string CaseFolder::Placed(const std::string& path) const { return JoinPath(base_, path); }

Result<CaseFolder::Draft*> CaseFolder::DraftOf(const std::string& path) {
  if (!drafts_.contains(Placed(path))) {
    const auto text = sandbox_.Read(Placed(path));
    if (!text) return text.error();
    drafts_[Placed(path)].text = *text;
  }
  Draft& draft = drafts_[Placed(path)];
  draft.written = false;
  return &draft;
}

Status CaseFolder::ChangeBytes(const std::string& path, const std::function<Status(std::string&)>& change) {
  if (Status flushed = Flush(); !flushed) return flushed;
  auto bytes = sandbox_.Read(Placed(path));
  if (!bytes) return bytes.error();
  if (Status changed = change(*bytes); !changed) return changed;
  return sandbox_.Write(Placed(path), *bytes);
}

Status CaseFolder::CopyTree(const std::string& absolute_from, const std::string& to) {
  if (Status flushed = Flush(); !flushed) return flushed;
  using Copying = std::filesystem::copy_options;
  const std::string absolute_to = sandbox_.PathOf(Placed(to));
  std::error_code error;
  std::filesystem::create_directories(FolderOf(absolute_to), error);
  std::filesystem::copy(absolute_from, absolute_to, Copying::recursive | Copying::overwrite_existing, error);
  if (error) return Fail("cannot copy '{}': {}", absolute_from, error.message());
  return {};
}

}  // namespace modellint
