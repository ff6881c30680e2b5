#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/tensorflow/checkpoint/checkpoint.h"

namespace modellint {

// `dense/kernel` for `dense/kernel/.ATTRIBUTES/VARIABLE_VALUE`.
std::string_view WithoutVariableValue(std::string_view key);

struct StoredParameter {
  std::string_view key;
  std::string_view variable;  // Its name, where the key does not tell.
};

// A checkpoint, or the weights of another format in the form of one, that a model is to be restored from.
struct RestoreSource {
  const Checkpoint& checkpoint;
  const Restore* warm_start;  // Null for the model's own.
  // One of the two is TensorFlow's and the other is not, so a key is also looked for with or without its attribute.
  bool crosses_formats = false;
  const std::vector<StoredParameter>* listed = nullptr;  // Those of another format.

  // Whether the user exempts a key that the graph reads, and under which key the checkpoint is to hold it.
  bool MayDiffer(std::string_view key) const;
  std::string StoredKey(std::string_view key) const;
  // What it holds, but for counters and the state of optimizers, metrics and tables.
  std::vector<StoredParameter> Parameters() const;
  // For messages: "the checkpoint", or "checkpoint 'pretrained/model.ckpt'".
  std::string Describe() const;

  // Those that the model's options name, or else its own. Any may be missing or unsound.
  static const std::vector<RestoreSource>& AllIn(const Model& model);
};

// The model's own checkpoint, then each other one that it is restored from.
std::vector<const Checkpoint*> CheckpointsOf(const Model& model);

}  // namespace modellint
