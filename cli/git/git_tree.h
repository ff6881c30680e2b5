#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "base/tree.h"
#include "cli/git/repository.h"

namespace modellint {

// A revision or the index of the repository around the working directory, under the paths that its files have in the
// checkout, and with its own links. What lies outside the repository, in a submodule or in `.git` is the disk's.
class GitTree final : public Tree {
 public:
  static Result<std::unique_ptr<GitTree>> At(const std::string& ref);

  GitTree(Repository repository, GitEntries entries);

  Result<File> Open(const std::string& path) const override;
  EntryType TypeOf(const std::string& path) const override;
  Result<Listing> List(const std::string& folder) const override;
  std::string RealPath(const std::string& path) const override;

  const std::string& root() const { return repository_.root(); }
  // The real paths of the files with such a name.
  std::vector<std::string> FilesNamed(bool (*is_wanted)(std::string_view name)) const;
  // Fails on a folder whose history is not this repository's.
  Status Covers(const std::string& folder) const;
  // Whether the path leads to a file that keeps no history, so that it is the same in every revision.
  bool LeadsOutside(const std::string& path) const;
  // Null if the path leads to no file that Git holds.
  const GitEntry* EntryAt(const std::string& path) const;
  // The files below `folder` that the working tree no longer has. Those outside a sparse checkout are not gone.
  std::vector<std::string> GoneFrom(const std::string& folder) const;

  // Shows the disk's file, folder or checkpoint of this name, unless Git holds any of it. Not for use among threads.
  void BorrowFromDisk(const std::string& path);
  // The same for a file that Git holds with another content.
  void ShowWorkingCopy(const std::string& path);
  // The same for each file or folder that DVC keeps.
  void BorrowFromDvc();

 private:
  // Where a path leads.
  struct Spot {
    std::string real;
    bool is_through_link = false;    // One that Git holds.
    std::optional<Error> failure{};  // Of a link on the way.
  };

  Spot Follow(const std::string& path) const;
  // Nothing for what is no link.
  std::optional<Result<std::string>> LinkAt(const std::string& real) const;
  // The path from the root, unless the disk answers for it.
  std::optional<std::string_view> InnerPath(std::string_view real) const;
  // The submodule or borrowed entry that the path is, or lies in.
  const GitEntries::value_type* ForeignEntryOver(std::string_view inner) const;
  bool HasPathsStarting(std::string_view start) const;

  Repository repository_;
  std::string root_slash_;
  GitEntries entries_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, Result<std::string>> link_targets_;
};

}  // namespace modellint
