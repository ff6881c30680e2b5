#pragma once

#include <map>
#include <string>

#include "base/file.h"
#include "base/result.h"

namespace modellint {

// A file of a revision or of the index.
struct GitEntry {
  enum class Kind { kFile, kLink, kSubmodule, kOnDisk };  // The last is a file or folder that Git does not hold.

  Kind kind = Kind::kFile;
  std::string object{};
  bool is_checked_out = false;  // The working tree has this very content.
  bool is_left_out = false;     // By a sparse checkout.
};

// By path from the repository's root. There are no folders.
using GitEntries = std::map<std::string, GitEntry, std::less<>>;

// The Git repository around the working directory. Nothing is ever downloaded.
class Repository {
 public:
  static Result<Repository> Find();

  // Real paths.
  const std::string& root() const { return root_; }
  const std::string& git_folder() const { return git_folder_; }

  Result<GitEntries> Staged() const;
  Result<GitEntries> FilesAt(const std::string& ref) const;

  // The file as a checkout would write it. A pointer of Git LFS gives way to its content if the clone has that. `inner`
  // is the path from the root, and `path` what messages call it.
  Result<File> Open(const GitEntry& entry, const std::string& inner, const std::string& path) const;
  Result<std::string> LinkTarget(const GitEntry& entry, const std::string& inner) const;

 private:
  void ReadSettings();
  bool IsFiltered(const std::string& inner) const;
  Result<File> OpenStored(const GitEntry& entry, const std::string& inner, const std::string& path) const;

  std::string root_;
  std::string git_folder_;
  std::string lfs_store_ = "lfs";  // From the Git folder, or absolute.
  bool has_filters_ = false;
};

// Opens the file at `real`, which messages call `path`.
Result<File> OpenOnDiskAs(const std::string& real, const std::string& path);

}  // namespace modellint
