#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/result.h"
#include "cli/git/git_tree.h"
#include "formats/archive/archive_tree.h"
#include "model/model.h"

namespace modellint {

struct OldModel {
  std::unique_ptr<Model> model{};
  std::string why_none{};  // "Git ignores it"
};

// Pairs the models of the working tree with those of a revision.
class OldModels {
 public:
  OldModels(const GitTree& revision, std::string ref) : revision_(revision), files_(revision), ref_(std::move(ref)) {}

  // The one whose place `model` takes. Fails if that cannot be read. Safe to call from several threads.
  Result<OldModel> Of(const Model& model);
  // The comparable models of the revision below `folder` that are gone, and whose place no other has taken so far.
  std::vector<std::string> RemovedFrom(const std::string& folder) const;

 private:
  std::vector<std::string> PathsToTry(const ModelSource& source) const;
  std::vector<std::string> OtherVersionsOf(const std::string& path) const;
  // Null if the revision has no model there.
  Result<std::unique_ptr<Model>> LoadAt(const std::string& path, const Model& model) const;

  const GitTree& revision_;
  ArchiveTree files_;  // The revision, with what its archives hold.
  std::string ref_;
  std::mutex mutex_;
  std::set<std::string> replaced_;  // Real paths.
};

// The fault's message for a notice, without what it may quote from a file outside the checked folders.
std::string PrintableCause(const Model& model, const Fault& fault);

}  // namespace modellint
