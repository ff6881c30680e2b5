#include <map>
#include <string>

#include "engine/rule.h"
#include "model/model.h"

namespace modellint {
namespace {

// The tensors that a model promises.
struct PromisedTensors {
  explicit PromisedTensors(const Model& model) : file(model.source().file) {
    model.ForEachTensor(TensorChoice::kWeights, [&](const TensorEntry& tensor) {
      if (shapes.empty() && !tensor.place.file.empty()) file = tensor.place.file;
      shapes.emplace_hint(shapes.end(), tensor.name, tensor.shape);
    });
  }

  std::string file;  // The one that lists them.
  std::map<std::string, Shape> shapes;
};

struct TensorListPair {
  const PromisedTensors& before;
  const PromisedTensors& after;

  static std::vector<TensorListPair> AllIn(const Model& model) {
    const Model* previous = model.previous();
    const bool both = previous != nullptr && previous->source().promises.tensors && model.source().promises.tensors;
    if (!both || model.WhyNotComparable()) return {};
    return {{previous->Derived<PromisedTensors>(), model.Derived<PromisedTensors>()}};
  }
};

void StoredTensorsAreKept(const TensorListPair& pair, Reporter& out) {
  std::vector<std::string_view> added;
  for (const auto& [name, shape] : pair.after.shapes) {
    if (!pair.before.shapes.contains(name)) added.push_back(name);
  }
  for (const auto& [name, shape] : pair.before.shapes) {
    if (pair.after.shapes.contains(name)) continue;
    out.Add(InFile(pair.after.file), name, "tensor '{}' is gone, so a model that restores it fails{}", name,
            out.Suggest(name, added));
  }
}

void StoredShapesAreKept(const TensorListPair& pair, Reporter& out) {
  for (const auto& [name, shape] : pair.before.shapes) {
    const auto after = pair.after.shapes.find(name);
    if (after == pair.after.shapes.end() || after->second == shape) continue;
    out.Add(InFile(pair.after.file), name, "tensor '{}' had shape {} and now has {}", name, shape.ToString(),
            after->second.ToString());
  }
}

constexpr Rule kBreakingTensorRules[] = {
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

RuleTable BreakingTensorRules() { return kBreakingTensorRules; }

}  // namespace modellint
