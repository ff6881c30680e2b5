#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/hdf5/hdf5_file.h"
#include "formats/keras/config/layer.h"
#include "formats/keras/config/loader.h"

// The stored weights against the variables that InferLayers gave the layers. Unknown layers are left out.
namespace modellint {

struct StoredVariable {
  std::string name;   // "hidden/kernel"
  std::string scope;  // That of its layer.
};
// For each dataset that a variable is loaded from.
using StoredVariables = std::unordered_map<const Hdf5Node*, StoredVariable>;

// As in a .keras file, where a layer's group goes by its class and position.
StoredVariables CompareWeightsByPath(const KerasLayer& model, const Hdf5File& file, KerasLoader& loader);
// As in an .h5 file, where lists of names give the order.
StoredVariables CompareWeightsInOrder(const KerasLayer& model, const Hdf5File& file, KerasLoader& loader);

// The group with `layer_names`, or null if the file has the layout of .keras.
const Hdf5Node* OrderedWeightsIn(const Hdf5File& file);

struct StoredLayer {
  std::string name;
  std::vector<const Hdf5Node*> weights;
};
// Those that have weights. Nothing if a listed name is absent, which is reported.
std::optional<std::vector<StoredLayer>> ReadOrderedWeights(const Hdf5File& file, const Hdf5Node& group,
                                                           KerasLoader& loader);

}  // namespace modellint
