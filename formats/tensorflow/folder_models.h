#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "model/discovery.h"

namespace modellint {

// Which model each file of one folder belongs to, going by names and by as few bytes as can be. SavedModels, being
// folders, are not its concern.
class FolderModels {
 public:
  FolderModels(std::string folder, std::vector<FolderEntry> entries);

  const std::vector<FolderEntry>& entries() const { return entries_; }

  // The model of a file that is there.
  std::optional<ModelSource> ModelOf(const std::string& name) const;
  // The checkpoint of this prefix, or its lone .meta, if any of its files is there.
  std::optional<ModelSource> CheckpointOf(std::string_view prefix) const;
  // The temporary folder or file of an interrupted save.
  bool IsLeftover(const FolderEntry& entry) const;

 private:
  bool Has(const std::string& name) const;
  std::string PathOf(std::string_view name) const;
  std::optional<std::string> MetaGraphFileOf(const std::string& prefix) const;
  std::optional<std::string> V1FileOf(const std::string& prefix, bool has_meta_graph) const;
  std::optional<ModelSource> FindCheckpoint(const std::string& prefix) const;

  std::string folder_;
  std::vector<FolderEntry> entries_;
  std::map<std::string, std::string, std::less<>> first_data_shard_;
  std::map<std::string, std::vector<std::string>, std::less<>> v1_shards_;
  mutable std::map<std::string, std::optional<ModelSource>, std::less<>> checkpoints_;
};

}  // namespace modellint
