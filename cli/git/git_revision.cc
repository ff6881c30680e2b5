#include "cli/git/git_revision.h"

#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "cli/git/git.h"
#include "formats/tensorflow/checkpoint/checkpoint_names.h"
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

// Tensor data is not compared, so the shards of a V2 checkpoint stay in Git.
bool IsComparedFile(ModelKind kind, std::string_view stem, std::string_view name) {
  if (kind == ModelKind::kSavedModel) return name == "saved_model.pb" || name == "saved_model.pbtxt";
  if (name == stem) return true;
  const auto shard = ParseV1ShardName(name);
  return kind == ModelKind::kCheckpoint && (shard ? shard->prefix == stem : name == std::string(stem) + ".index");
}

}  // namespace

Result<std::unique_ptr<ScratchFolder>> ScratchFolder::Create() {
  std::error_code error;
  std::string path = (std::filesystem::temp_directory_path(error) / "modellint-XXXXXX").string();
  if (error || mkdtemp(path.data()) == nullptr) return Fail("cannot make a temporary folder; check TMPDIR");
  return std::make_unique<ScratchFolder>(path);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Result<GitRevision> GitRevision::Open(const std::string& ref) {
  GitRevision revision;
  const Result<std::string> root = GitLine({"rev-parse", "--show-toplevel"});
  if (!root) return Fail("--against needs a Git repository: {}", root.error().message);
  revision.root_ = RealPath(*root);
  const Result<std::string> git_folder = GitLine({"rev-parse", "--git-common-dir"});
  if (!git_folder) return git_folder.error();
  revision.lfs_objects_ = JoinPath(RealPath(*git_folder), "lfs/objects");

  const auto tree = GitLine({"rev-parse", "--verify", "--quiet", "--end-of-options", ref + "^{tree}"});
  if (!tree) return Fail("Git knows no revision '{}'; in a shallow clone, fetch it first", Escape(ref));
  const auto rows = ListWithGit({"ls-tree", "-r", "-z", "--full-tree", *tree});
  if (!rows) return rows.error();
  for (const std::string& row : *rows) {  // MODE TYPE OBJECT<tab>PATH
    const size_t tab = row.find('\t');
    const std::vector<std::string_view> words = Split(std::string_view(row).substr(0, tab), ' ');
    revision.entries_[row.substr(tab + 1)] = {std::string(words.back()), words.front() == "160000"};
  }
  return revision;
}

// With a slash at its end, unless it is the root.
Result<std::string> GitRevision::PathInRepository(const std::string& path) const {
  const std::string real = JoinPath(RealPath(path), "");
  const std::string root = JoinPath(root_, "");
  if (!real.starts_with(root)) return Fail("{} is outside the Git repository", Escape(path));
  std::string inner = real.substr(root.size());
  for (size_t slash = inner.find('/'); slash != std::string::npos; slash = inner.find('/', slash + 1)) {
    const auto entry = entries_.find(inner.substr(0, slash));
    if (entry != entries_.end() && entry->second.is_submodule) {
      return Fail("{} is in the submodule {}; run the comparison there, or exclude it", Escape(path),
                  Escape(entry->first));
    }
  }
  return inner;
}

Status GitRevision::ExtractFile(const Entry& entry, const std::string& to) const {
  const Result<std::string> content = RunGit({"cat-file", "blob", entry.object});
  if (!content) return content.error();
  if (const auto object = LfsObjectPath(lfs_objects_, *content); object && IsFile(*object)) {
    std::error_code error;
    std::filesystem::create_symlink(*object, to, error);
    if (!error) return {};
  }
  const Status written = WriteFileAtomically(to, *content);
  return written ? written : Fail("cannot write {}: {}", to, written.error().message);
}

Result<std::optional<std::string>> GitRevision::Extract(const ModelSource& source, const std::string& folder) const {
  const Result<std::string> start = PathInRepository(FolderOf(source.file));
  if (!start) return start.error();
  const std::string stem(source.kind == ModelKind::kSavedModel ? "saved_model." : NameOf(source.path));
  std::optional<std::string> extracted;
  const std::string first = *start + stem;
  for (auto entry = entries_.lower_bound(first); entry != entries_.end() && entry->first.starts_with(first); ++entry) {
    const std::string_view name = std::string_view(entry->first).substr(start->size());
    if (Contains(name, "/") || !IsComparedFile(source.kind, stem, name)) continue;
    extracted = JoinPath(folder, name);
    if (const Status done = ExtractFile(entry->second, *extracted); !done) return done.error();
  }
  return extracted;
}

std::vector<std::string> GitRevision::RemovedModels(const std::string& folder) const {
  std::vector<std::string> removed;
  const Result<std::string> start = PathInRepository(folder);
  if (!start) return removed;
  for (auto entry = entries_.lower_bound(*start); entry != entries_.end() && entry->first.starts_with(*start);
       ++entry) {
    const std::string path = JoinPath(root_, entry->first);
    const bool is_saved_model = NameOf(path) == "saved_model.pb";
    const bool is_index = path.ends_with(".index") && NameOf(path) != "variables.index";
    if (!is_saved_model && !is_index) continue;
    if (!Exists(path)) removed.push_back(DisplayPath(is_saved_model ? FolderOf(path) : CheckpointPrefixOf(path)));
  }
  return removed;
}

}  // namespace modellint
