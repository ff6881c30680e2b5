#include "cli/git/git_tree.h"

#include <fcntl.h>

#include "base/disk.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "cli/git/git.h"
#include "formats/tensorflow/checkpoint/checkpoint_names.h"
#include "formats/tensorflow/saved_model/layout.h"
#include "model/file_fault.h"

namespace modellint {
namespace {

Result<std::string> GitLine(const std::vector<std::string>& arguments) {
  Result<std::string> output = RunGit(arguments);
  if (output && output->ends_with('\n')) output->pop_back();
  return output;
}

// Where Git LFS keeps the content that a pointer stands for.
std::optional<std::string> LfsObjectPath(const std::string& objects, std::string_view pointer) {
  constexpr std::string_view kLabel = "\noid sha256:";
  constexpr size_t kHexDigits = 64;
  const size_t label = pointer.find(kLabel);
  if (!IsLfsPointer(pointer) || label == std::string_view::npos) return std::nullopt;
  const std::string_view id = pointer.substr(label + kLabel.size(), kHexDigits);
  if (id.size() != kHexDigits || id.find_first_not_of("0123456789abcdef") != std::string_view::npos)
    return std::nullopt;
  return fmt::format("{}/{}/{}/{}", objects, id.substr(0, 2), id.substr(2, 2), id);
}

}  // namespace

Result<GitTree> GitTree::At(const std::string& ref) {
  GitTree revision;
  const Result<std::string> root = GitLine({"rev-parse", "--show-toplevel"});
  if (!root) return Fail("--against needs a Git repository: {}", root.error().message);
  revision.root_ = Disk().RealPath(*root);
  const Result<std::string> git_folder = GitLine({"rev-parse", "--git-common-dir"});
  if (!git_folder) return git_folder.error();
  revision.lfs_objects_ = JoinPath(Disk().RealPath(*git_folder), "lfs/objects");

  const auto tree = GitLine({"rev-parse", "--verify", "--quiet", "--end-of-options", ref + "^{tree}"});
  if (!tree) return Fail("Git knows no revision '{}'; in a shallow clone, fetch it first", Escape(ref));
  const auto rows = ListWithGit({"ls-tree", "-r", "-t", "-z", "--full-tree", *tree});
  if (!rows) return rows.error();
  for (const std::string& row : *rows) {  // MODE TYPE OBJECT<tab>PATH
    const size_t tab = row.find('\t');
    const std::vector<std::string_view> words = Split(std::string_view(row).substr(0, tab), ' ');
    revision.entries_[row.substr(tab + 1)] = {std::string(words.back()),
                                              words.at(1) == "blob" ? EntryType::kFile : EntryType::kFolder,
                                              words.front() == "160000"};
  }
  return revision;
}

// With a slash at its end, unless it is the root.
Result<std::string> GitTree::PathInRepository(const std::string& folder) const {
  const std::string real = JoinPath(RealPath(folder), "");
  const std::string root = JoinPath(root_, "");
  if (!real.starts_with(root)) return Fail("{} is outside the Git repository", Escape(folder));
  std::string inner = real.substr(root.size());
  for (size_t slash = inner.find('/'); slash != std::string::npos; slash = inner.find('/', slash + 1)) {
    const auto entry = entries_.find(inner.substr(0, slash));
    if (entry != entries_.end() && entry->second.is_submodule) {
      return Fail("{} is in the submodule {}; run the comparison there, or exclude it", Escape(folder),
                  Escape(entry->first));
    }
  }
  return inner;
}

Status GitTree::Covers(const std::string& folder) const {
  const Result<std::string> inner = PathInRepository(folder);
  return inner ? Status() : inner.error();
}

const GitTree::Entry* GitTree::Find(const std::string& path) const {
  const Result<std::string> folder = PathInRepository(FolderOf(path));
  const auto found = folder ? entries_.find(*folder + std::string(NameOf(path))) : entries_.end();
  return found == entries_.end() ? nullptr : &found->second;
}

Result<File> GitTree::Open(const std::string& path) const {
  const Entry* entry = Find(path);
  if (entry == nullptr) return Fail("no such file or directory");
  if (entry->type != EntryType::kFile) return Fail("it is a folder");
  Result<File> blob = RunGitIntoFile({"cat-file", "blob", entry->object}, path);
  const Result<std::string> pointer = blob ? blob->ReadAll(kMaxLfsPointerBytes) : blob.error();
  const auto object = pointer ? LfsObjectPath(lfs_objects_, *pointer) : std::nullopt;
  if (!object || !Disk().IsFile(*object)) return blob;
  const int descriptor = open(object->c_str(), O_RDONLY | O_CLOEXEC);
  return descriptor < 0 ? LastSystemError() : File::Adopt(path, descriptor);
}

EntryType GitTree::TypeOf(const std::string& path) const {
  const Entry* entry = Find(path);
  return entry == nullptr ? EntryType::kMissing : entry->type;
}

Result<Listing> GitTree::List(const std::string& folder) const {
  const Result<std::string> start = PathInRepository(folder);
  if (!start) return start.error();
  std::vector<FolderEntry> found;
  for (auto entry = entries_.lower_bound(*start); entry != entries_.end() && entry->first.starts_with(*start);
       ++entry) {
    std::string name = entry->first.substr(start->size());
    if (!Contains(name, "/")) found.push_back({std::move(name), entry->second.type});
  }
  return Listing(std::move(found));
}

// Links are followed as they are in the checkout.
std::string GitTree::RealPath(const std::string& path) const { return Disk().RealPath(path); }

std::vector<std::string> GitTree::RemovedModels(const std::string& folder) const {
  std::vector<std::string> removed;
  const Result<std::string> start = PathInRepository(folder);
  if (!start) return removed;
  for (auto entry = entries_.lower_bound(*start); entry != entries_.end() && entry->first.starts_with(*start);
       ++entry) {
    const std::string path = JoinPath(root_, entry->first);
    const bool is_saved_model = NameOf(path) == SavedModelLayout::kBinaryGraph;
    const bool is_index = path.ends_with(".index") && NameOf(path) != NameOf(SavedModelLayout::kVariablesIndex);
    if (!is_saved_model && !is_index) continue;
    if (!Disk().Exists(path))
      removed.push_back(DisplayPath(is_saved_model ? FolderOf(path) : CheckpointPrefixOf(Disk(), path)));
  }
  return removed;
}

}  // namespace modellint
