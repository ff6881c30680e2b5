#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "model/discovery.h"

namespace modellint {

// A folder that is removed with its content.
class ScratchFolder {
 public:
  static Result<std::unique_ptr<ScratchFolder>> Create();
  explicit ScratchFolder(std::string path) : path_(std::move(path)) {}
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// The files of one revision of the repository around the working directory.
class GitRevision {
 public:
  static Result<GitRevision> Open(const std::string& ref);

  // Copies what `diff` reads of a model, as it was in the revision, into `folder`, and gives the path to read it by.
  // Nothing if the model is new. An LFS pointer is replaced by its content if the repository has that.
  Result<std::optional<std::string>> Extract(const ModelSource& source, const std::string& folder) const;

  // The SavedModels and V2 checkpoints of the revision below `folder` that are no longer there.
  std::vector<std::string> RemovedModels(const std::string& folder) const;

 private:
  struct Entry {
    std::string object;
    bool is_submodule = false;
  };

  Result<std::string> PathInRepository(const std::string& path) const;
  Status ExtractFile(const Entry& entry, const std::string& to) const;

  std::string root_;
  std::string lfs_objects_;
  std::map<std::string, Entry> entries_;  // By path from the root.
};

}  // namespace modellint
