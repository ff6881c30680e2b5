#pragma once

#include <map>
#include <mutex>
#include <string>

#include "formats/tensorflow/checkpoint/checkpoint.h"

namespace modellint {

// Opens the tensors of a model's own checkpoint. For Model::Derived.
class CheckpointValues {
 public:
  explicit CheckpointValues(const Model& model) : tree_(model.tree()), checkpoint_(Checkpoint::Of(model)) {}

  TensorCoding CodingOf(const StoredTensor& tensor) const;
  Result<File> Open(const StoredTensor& tensor) const;

 private:
  Result<File> OpenV1(const StoredTensor& tensor) const;
  // Of a V2 tensor that is stored whole, or of a piece.
  Result<File> OpenEntry(const StoredTensor& entry) const;
  Status VerifyEntry(const StoredTensor& entry) const;
  Result<File> OpenPath(const std::string& path) const;

  const Tree& tree_;
  const Checkpoint& checkpoint_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, File> open_files_;
};

}  // namespace modellint
