#include "cli/git/commit.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <utility>

#include "base/disk.h"
#include "base/path.h"
#include "cli/git/git.h"
#include "config/finder.h"

namespace modellint {
namespace {

struct CommitRange {
  std::string from;
  std::string to;
};

// pre-commit sets these before a push, and under --from-ref.
std::optional<CommitRange> RangeOfPreCommit() {
  const char* from = std::getenv("PRE_COMMIT_FROM_REF");
  const char* to = std::getenv("PRE_COMMIT_TO_REF");
  if (from == nullptr || to == nullptr) return std::nullopt;
  return CommitRange{from, to};
}

// A status letter and a path from the root, by turns.
Result<std::vector<std::string>> ListChanges(const std::string& root, const std::optional<CommitRange>& range) {
  std::vector<std::string> command = {"-C", root, "diff", "--name-status", "-z", "--no-renames"};
  if (!range) {
    command.emplace_back("--cached");
    return ListWithGit(command);
  }
  command.insert(command.end(), {"--end-of-options", fmt::format("{}...{}", range->from, range->to)});
  if (auto since_fork = ListWithGit(command)) return since_fork;
  command.back() = fmt::format("{}..{}", range->from, range->to);  // A shallow clone may have no common ancestor.
  return ListWithGit(command);
}

}  // namespace

Result<Commit> Commit::Of(const std::vector<std::string>& named) {
  Result<Repository> repository = Repository::Find();
  if (!repository) return Fail("--changed needs a Git repository: {}", repository.error().message);
  const std::string root = repository->root();
  const std::optional<CommitRange> range = RangeOfPreCommit();
  Result<GitEntries> entries = range ? repository->FilesAt(range->to) : repository->Staged();
  if (!entries) return entries.error();
  const auto changes = ListChanges(root, range);
  if (!changes) return changes.error();

  Commit commit;
  commit.is_range_ = range.has_value();
  commit.tree_ = std::make_unique<GitTree>(std::move(*repository), std::move(*entries));
  commit.tree_->BorrowFromDvc();
  std::set<std::string> known_to_git;
  for (size_t i = 0; i + 1 < changes->size(); i += 2) {
    const std::string& path = *known_to_git.insert(DisplayPath(JoinPath(root, (*changes)[i + 1]))).first;
    // pre-commit passes no deleted file, and none that the working tree lacks.
    if (!path.starts_with("../") && ((*changes)[i] == "D" || !Disk().Exists(path))) commit.changed_.insert(path);
  }
  for (const std::string& path : named) commit.AddNamed(path, known_to_git);
  return commit;
}

void Commit::AddNamed(const std::string& named, const std::set<std::string>& known_to_git) {
  std::string path = DisplayPath(named);
  if (known_to_git.contains(path)) {
    changed_.insert(std::move(path));
    return;
  }
  if (Disk().Exists(path)) {
    // Whoever names a file in which nothing is staged, as `pre-commit run --all-files` does, means its working copy.
    tree_->ShowWorkingCopy(path);
    names_untracked_ |= !tree_->Exists(path);
  } else if (std::string from_root = DisplayPath(JoinPath(tree_->root(), named)); known_to_git.contains(from_root)) {
    path = std::move(from_root);  // Even in a subfolder, `git diff` gives paths from the root.
  }
  changed_.insert(std::move(path));
}

const Tree& Commit::tree() const { return names_untracked_ ? Disk() : *tree_; }

std::vector<std::string> Commit::Configs() const {
  std::vector<std::string> configs = tree_->FilesNamed(IsConfigFileName);
  for (std::string& config : configs) config = DisplayPath(config);
  return configs;
}

bool Commit::BorrowIfIgnored(const std::string& path) {
  if (tree().Exists(path) || !IsIgnoredByGit(Disk().RealPath(path))) return false;
  Borrow(path);
  return tree().Exists(path);
}

std::vector<std::string> Commit::UnstagedFilesOf(std::span<const ModelSource> models) const {
  if (is_range_ || names_untracked_ || models.empty()) return {};
  std::set<std::string> folders;
  for (const ModelSource& model : models) {
    const std::string folder = model.is_folder ? model.path : FolderOf(model.path);
    if (!tree_->LeadsOutside(folder)) folders.insert(":(literal)" + folder);
  }
  if (folders.empty()) return {};
  std::vector<std::string> command = {"ls-files", "-z", "--others", "--modified", "--"};
  command.insert(command.end(), folders.begin(), folders.end());
  Result<std::vector<std::string>> files = ListWithGit(command);
  if (!files) return {};
  std::erase_if(*files, [&](const std::string& file) {
    const auto has_it = [&](const ModelSource& model) {
      if (model.is_folder) return model.path == "." || IsWithin(file, model.path);
      return file == model.path || file.starts_with(model.path + ".");
    };
    return std::ranges::none_of(models, has_it) || tree_->LeadsOutside(file);
  });
  return std::move(*files);
}

}  // namespace modellint
