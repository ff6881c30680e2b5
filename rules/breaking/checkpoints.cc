#include <algorithm>

#include "engine/rule.h"
#include "formats/tensorflow/checkpoint/checkpoint.h"
#include "model/comparison.h"

namespace modellint {
namespace {

struct CheckpointPair {
  const Checkpoint& before;
  const Checkpoint& after;

  static std::vector<CheckpointPair> AllIn(const Model& model) {
    const bool both = model.kind() == ModelKind::kCheckpoint && model.previous() != nullptr &&
                      model.previous()->kind() == ModelKind::kCheckpoint;
    if (!both || WhyNotComparable(model)) return {};
    return {{Checkpoint::Of(*model.previous()), Checkpoint::Of(model)}};
  }
};

void StoredTensorsAreKept(const CheckpointPair& pair, Reporter& out) {
  std::vector<std::string_view> added;
  for (const StoredTensor& tensor : pair.after.tensors()) {
    if (pair.before.Find(tensor.name) == nullptr) added.push_back(tensor.name);
  }
  for (const StoredTensor& tensor : pair.before.tensors()) {
    if (pair.after.Find(tensor.name) != nullptr) continue;
    out.Add(InFile(pair.after.files().front()), tensor.name, "tensor '{}' is gone, so a model that restores it fails{}",
            tensor.name, out.Suggest(tensor.name, added));
  }
}

void StoredShapesAreKept(const CheckpointPair& pair, Reporter& out) {
  for (const StoredTensor& before : pair.before.tensors()) {
    const StoredTensor* after = pair.after.Find(before.name);
    if (after == nullptr || std::ranges::equal(before.dims, after->dims)) continue;
    out.Add(InFile(pair.after.files().front()), before.name, "tensor '{}' had shape {} and now has {}", before.name,
            before.shape().ToString(), after->shape().ToString());
  }
}

constexpr Rule kBreakingCheckpointRules[] = {
    {
        .id = "breaking/tensor-removed",
        .severity = Severity::kWarning,
        .summary = "The new checkpoint lacks a tensor of the old one.",
        .details = "Restoring a model that was written for the old checkpoint fails. Only two checkpoints are "
                   "compared: a SavedModel's variables are its own affair.",
        .help = "keep the old key, or update the code that restores this checkpoint",
        .check = Each<StoredTensorsAreKept>,
        .compares_models = true,
    },
    {
        .id = "breaking/tensor-reshaped",
        .severity = Severity::kWarning,
        .summary = "A tensor of the new checkpoint has another shape.",
        .details = "Full shapes are compared, so slicing a tensor differently is fine. TensorFlow refuses to restore "
                   "it into a reference variable of the old shape.",
        .help = "update the code that restores this checkpoint, or store the tensor under a new key",
        .check = Each<StoredShapesAreKept>,
        .compares_models = true,
    },
};

}  // namespace

RuleTable BreakingCheckpointRules() { return kBreakingCheckpointRules; }

}  // namespace modellint
