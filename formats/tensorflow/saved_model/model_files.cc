#include "formats/tensorflow/saved_model/model_files.h"

#include <set>

#include "base/file.h"
#include "base/path.h"
#include "formats/tensorflow/checkpoint/checkpoint.h"
#include "formats/tensorflow/file_names.h"

namespace modellint {
namespace {

void AddSavedModelParts(const std::string& root, std::set<std::string>& paths) {
  std::set<std::string> walked;
  for (std::vector<std::string> pending = {root}; !pending.empty();) {
    const std::string folder = std::move(pending.back());
    pending.pop_back();
    const auto entries = ListFolder(folder);
    if (!entries || !walked.insert(RealPath(folder)).second) continue;
    for (const FolderEntry& entry : *entries) {
      if (folder == root && !IsSavedModelPart(entry.name)) continue;
      if (entry.type == EntryType::kFolder) pending.push_back(JoinPath(folder, entry.name));
      if (entry.type == EntryType::kFile) paths.insert(JoinPath(folder, entry.name));
    }
  }
}

}  // namespace

std::vector<ModelFile> FilesOf(const Model& model) {
  std::set<std::string> paths = {model.source().file};
  if (model.kind() == ModelKind::kSavedModel) AddSavedModelParts(model.path(), paths);
  if (model.kind() == ModelKind::kCheckpoint) {
    const std::vector<std::string>& stored = Checkpoint::Of(model).files();
    paths.insert(stored.begin(), stored.end());
  }
  std::vector<ModelFile> files;
  for (const std::string& path : paths) {
    if (const Result<File> file = File::Open(path)) files.push_back({path, file->size()});
  }
  return files;
}

uint64_t TotalBytes(std::span<const ModelFile> files) {
  uint64_t total = 0;
  for (const ModelFile& file : files) total += file.bytes;
  return total;
}

}  // namespace modellint
