#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "formats/tensorflow/restore/restore_source.h"
#include "model/model.h"
#include "rules/common/object_paths.h"

namespace modellint {

struct WeightSource : RestoreSource {
  explicit WeightSource(const RestoreSource& source);

  ObjectPaths paths;
  // For a model of another format, which cannot know the paths of a TF2 checkpoint. Empty for a name that several have.
  std::map<std::string_view, std::string_view> keys_by_variable;
};

// A model without a graph that restores stands for the program that saved it, which needs each of its weights. Empty
// for any other model. For Model::Derived.
struct WeightsToRestore {
  explicit WeightsToRestore(const Model& model);

  std::vector<WeightSource> sources;
  std::vector<TensorEntry> tensors;
};

// Keras pairs the weights of an old .h5 file by their order, and those of a new one by their layers' classes. Unless
// both sides are new, other names are no proof of a fault.
bool MayBePairedByOrder(const Model& model, const std::vector<TensorEntry>& tensors, const Checkpoint& stored);
bool MayDiffer(const TensorEntry& tensor, const RestoreSource& source);
// Null if the source lacks it.
const StoredTensor* StoredFor(const TensorEntry& tensor, const WeightSource& source);
// Only TensorFlow refuses another dtype.
bool CastsOnRestore(const Model& model);

}  // namespace modellint
