#pragma once

#include <string_view>
#include <unordered_map>

#include "formats/tensorflow/checkpoint/checkpoint.h"

namespace modellint {

// What the tensors of a model's own checkpoint are for, by its object graph or else by their names. For Model::Derived.
class CheckpointRoles {
 public:
  explicit CheckpointRoles(const Checkpoint& checkpoint);
  explicit CheckpointRoles(const Model& model) : CheckpointRoles(Checkpoint::Of(model)) {}

  TensorRole RoleOf(const StoredTensor& tensor) const;

 private:
  void AddOptimizers(const tensorflow::TrackableObjectGraph& graph);
  void AddCopies();

  const Checkpoint& checkpoint_;
  std::unordered_map<std::string_view, TensorRole> known_;  // By key.
};

}  // namespace modellint
