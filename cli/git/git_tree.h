#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/result.h"
#include "base/tree.h"

namespace modellint {

// One revision of the repository around the working directory, under the paths that its files have in the checkout.
// A file is fetched from Git when it is opened. An LFS pointer gives way to its content if the repository has that.
class GitTree final : public Tree {
 public:
  static Result<GitTree> At(const std::string& ref);

  Result<File> Open(const std::string& path) const override;
  EntryType TypeOf(const std::string& path) const override;
  Result<Listing> List(const std::string& folder) const override;
  std::string RealPath(const std::string& path) const override;

  // Fails on a folder whose history is not this repository's.
  Status Covers(const std::string& folder) const;
  // The SavedModels and V2 checkpoints of the revision below `folder` that are no longer there.
  std::vector<std::string> RemovedModels(const std::string& folder) const;

 private:
  struct Entry {
    std::string object;
    EntryType type = EntryType::kFile;
    bool is_submodule = false;
  };

  Result<std::string> PathInRepository(const std::string& folder) const;
  // Null if there is none.
  const Entry* Find(const std::string& path) const;

  std::string root_;
  std::string lfs_objects_;
  std::map<std::string, Entry> entries_;  // By path from the root, folders too.
};

}  // namespace modellint
