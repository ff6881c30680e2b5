#include "cli/git/repository.h"

#include <fcntl.h>

#include <filesystem>
#include <optional>
#include <string_view>
#include <system_error>
#include <vector>

#include "base/disk.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "cli/git/git.h"
#include "model/file_fault.h"

namespace modellint {
namespace {

constexpr std::string_view kAnnexPointerStart = "/annex/objects/";

// A row of `ls-tree` or `ls-files`: WORD WORD ...<tab>PATH
struct ListedRow {
  explicit ListedRow(std::string_view row)
      : words(Split(row.substr(0, row.find('\t')), ' ')), path(row.substr(row.find('\t') + 1)) {}

  std::vector<std::string_view> words;
  std::string path;
};

GitEntry::Kind KindOfMode(std::string_view mode) {
  if (mode == "120000") return GitEntry::Kind::kLink;
  return mode == "160000" ? GitEntry::Kind::kSubmodule : GitEntry::Kind::kFile;
}

// Their stores are read directly, since their filters download or write.
bool IsFilterOfStore(std::string_view name) { return name == "lfs" || name == "annex"; }

std::optional<std::string> LfsContentOf(const std::string& store, std::string_view pointer) {
  constexpr std::string_view kLabel = "\noid sha256:";
  constexpr size_t kHexDigits = 64;
  const size_t label = pointer.find(kLabel);
  if (!IsLfsPointer(pointer) || label == std::string_view::npos) return std::nullopt;
  const std::string_view id = pointer.substr(label + kLabel.size(), kHexDigits);
  if (id.size() != kHexDigits || id.find_first_not_of("0123456789abcdef") != std::string_view::npos)
    return std::nullopt;
  return fmt::format("{}/objects/{}/{}/{}", store, id.substr(0, 2), id.substr(2, 2), id);
}

// git-annex keeps a key's content at XX/YY/KEY/KEY.
Result<std::string> AnnexContentOf(const std::string& objects, std::string_view pointer) {
  const std::string_view key = NameOf(Split(pointer, '\n').front());
  for (const FolderEntry& outer : Disk().EntriesOf(objects)) {
    for (const FolderEntry& inner : Disk().EntriesOf(JoinPath(objects, outer.name))) {
      std::string content = fmt::format("{0}/{1}/{2}/{3}/{3}", objects, outer.name, inner.name, key);
      if (Disk().IsFile(content)) return content;
    }
  }
  return Fail("this clone lacks its content; `git annex get` brings it");
}

}  // namespace

Result<File> OpenOnDiskAs(const std::string& real, const std::string& path) {
  if (!Disk().IsFile(real)) return Disk().Open(real);  // Which says why not.
  const int descriptor = open(real.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  return descriptor < 0 ? LastSystemError() : File::Adopt(path, descriptor);
}

Result<Repository> Repository::Find() {
  const Result<std::string> root = GitLine({"rev-parse", "--show-toplevel"});
  if (!root) return root.error();
  const Result<std::string> git_folder = GitLine({"rev-parse", "--git-common-dir"});
  if (!git_folder) return git_folder.error();
  Repository repository;
  repository.root_ = Disk().RealPath(*root);
  repository.git_folder_ = Disk().RealPath(*git_folder);
  repository.ReadSettings();
  return repository;
}

void Repository::ReadSettings() {
  const auto settings =
      ListWithGit({"config", "-z", "--get-regexp", R"(^(lfs\.storage|filter\..*\.(smudge|process))$)"});
  if (!settings) return;                          // Git fails when there is none.
  for (const std::string& setting : *settings) {  // KEY<line end>VALUE
    const std::string_view key = Split(setting, '\n').front();
    if (key != "lfs.storage") {
      has_filters_ |= !IsFilterOfStore(Split(key, '.').at(1));
    } else if (setting.size() > key.size() + 1) {
      lfs_store_ = setting.substr(key.size() + 1);
    }
  }
}

Result<GitEntries> Repository::Staged() const {
  const auto rows = ListWithGit({"ls-files", "-z", "--stage", "-v", "--full-name", "--", root_});
  if (!rows) return rows.error();
  GitEntries entries;
  for (const std::string& text : *rows) {
    const ListedRow row(text);  // TAG MODE OBJECT STAGE
    const std::string tag = ToLower(row.words.at(0));
    // The working copy speaks for a file in conflict. Git does not watch one whose tag is in lower case.
    entries.try_emplace(entries.end(), row.path,
                        GitEntry{.kind = tag == "m" ? GitEntry::Kind::kOnDisk : KindOfMode(row.words.at(1)),
                                 .object = std::string(row.words.at(2)),
                                 .is_checked_out = row.words.at(0) == "H",
                                 .is_left_out = tag == "s" && !Disk().Exists(JoinPath(root_, row.path))});
  }
  // By times and sizes, so that no large file is hashed.
  const auto edits = ListWithGit({"diff-files", "-z", "--name-status", "--ignore-submodules"});
  if (!edits) return edits.error();
  for (size_t i = 0; i + 1 < edits->size(); i += 2) {
    const auto entry = entries.find((*edits)[i + 1]);
    if (entry == entries.end()) continue;
    entry->second.is_checked_out = false;
    if ((*edits)[i] == "A") entries.erase(entry);  // After `git add --intent-to-add`; a commit leaves it out.
  }
  return entries;
}

Result<GitEntries> Repository::FilesAt(const std::string& ref) const {
  const auto object = GitLine({"rev-parse", "--verify", "--quiet", "--end-of-options", ref + "^{object}"});
  if (!object) return Fail("Git knows no revision '{}'; in a shallow clone, fetch it first", Escape(ref));
  const auto rows = ListWithGit({"ls-tree", "-r", "-z", "--full-tree", *object});
  if (!rows) {
    return Fail("the files of '{0}' cannot be listed; in a partial clone, `git ls-tree -r {0}` downloads the list",
                Escape(ref));
  }
  const Result<GitEntries> staged = Staged();
  if (!staged) return staged.error();
  GitEntries entries;
  for (const std::string& text : *rows) {
    const ListedRow row(text);  // MODE TYPE OBJECT
    GitEntry entry{.kind = KindOfMode(row.words.at(0)), .object = std::string(row.words.at(2))};
    if (const auto now = staged->find(row.path); now != staged->end()) {
      entry.is_checked_out =
          now->second.is_checked_out && now->second.object == entry.object && now->second.kind == entry.kind;
      entry.is_left_out = now->second.is_left_out;
    }
    entries.try_emplace(entries.end(), row.path, std::move(entry));
  }
  return entries;
}

bool Repository::IsFiltered(const std::string& inner) const {
  if (!has_filters_) return false;
  const auto words = ListWithGit({"check-attr", "-z", "filter", "--", JoinPath(root_, inner)});  // PATH NAME VALUE
  return words && words->size() == 3 && words->back() != "unspecified" && !IsFilterOfStore(words->back());
}

Result<File> Repository::OpenStored(const GitEntry& entry, const std::string& inner, const std::string& path) const {
  Result<File> file =
      entry.kind == GitEntry::Kind::kFile && IsFiltered(inner)
          ? RunGitIntoFile({"-C", root_, "cat-file", "--filters", "--path=" + inner, entry.object}, path)
          : RunGitIntoFile({"cat-file", "blob", entry.object}, path);
  if (file || RunGit({"cat-file", "-e", entry.object})) return file;
  return Fail("this clone lacks its content; in a partial clone, `git cat-file -s {}` downloads it", entry.object);
}

Result<File> Repository::Open(const GitEntry& entry, const std::string& inner, const std::string& path) const {
  Result<File> file =
      entry.is_checked_out ? OpenOnDiskAs(JoinPath(root_, inner), path) : OpenStored(entry, inner, path);
  const Result<std::string> pointer = file ? file->ReadAll(kMaxLfsPointerBytes) : file.error();
  if (!pointer) return file;
  if (pointer->starts_with(kAnnexPointerStart)) {
    const Result<std::string> content = AnnexContentOf(JoinPath(git_folder_, "annex/objects"), *pointer);
    return content ? OpenOnDiskAs(*content, path) : content.error();
  }
  const auto content = LfsContentOf(JoinPath(git_folder_, lfs_store_), *pointer);
  if (content && Disk().IsFile(*content)) return OpenOnDiskAs(*content, path);
  return file;
}

Result<std::string> Repository::LinkTarget(const GitEntry& entry, const std::string& inner) const {
  constexpr uint64_t kMaxLinkBytes = 4096;
  if (entry.is_checked_out) {
    std::error_code error;  // With core.symlinks off, the working copy is a plain file.
    const std::filesystem::path target = std::filesystem::read_symlink(JoinPath(root_, inner), error);
    if (!error) return target.string();
  }
  const Result<File> file = OpenStored(entry, inner, inner);
  return file ? file->ReadAll(kMaxLinkBytes) : file.error();
}

}  // namespace modellint
