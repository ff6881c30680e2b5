#pragma once

#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/result.h"
#include "cli/git/git_tree.h"
#include "model/model_source.h"

namespace modellint {

// What `--changed` judges: the index, or the end of the range of commits that pre-commit names.
class Commit {
 public:
  // `named` are the paths from the command line.
  static Result<Commit> Of(const std::vector<std::string>& named);

  // The files as the commit has them.
  const Tree& tree() const;
  // The named paths and the deleted ones, as display paths.
  const std::set<std::string>& changed() const { return changed_; }
  std::vector<std::string> Configs() const;

  // Takes a file, folder or checkpoint from the disk, unless the commit holds any of it.
  void Borrow(const std::string& path) { tree_->BorrowFromDisk(path); }
  // The same for a file that Git ignores. Whether that made it appear.
  bool BorrowIfIgnored(const std::string& path);

  // The files of these models that the working tree has otherwise than the index.
  std::vector<std::string> UnstagedFilesOf(std::span<const ModelSource> models) const;

 private:
  void AddNamed(const std::string& named, const std::set<std::string>& known_to_git);

  std::unique_ptr<GitTree> tree_;
  std::set<std::string> changed_;
  bool is_range_ = false;
  bool names_untracked_ = false;  // Then the paths are not those of a commit, and the working tree is meant.
};

}  // namespace modellint
