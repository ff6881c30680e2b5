#pragma once

#include <optional>
#include <string>

#include "formats/keras/layers/layer_call.h"

// Keras 3 builds a layer of a .keras file from its `build_config`, before any call.
namespace modellint {

// The inputs that it records. Nothing if there are none.
std::optional<LayerInputs> SavedBuildInputs(const KerasLayer& layer);

// What is wrong with its form, to follow the layer's name. Empty if nothing is.
std::string WhyNoBuildConfig(const KerasLayer& layer, const LayerRow& row, bool has_variables);

// Whether building fails for inputs that a call would refuse. Most layers only take the last size from them.
bool BuildRefuses(const KerasLayer& layer, const LayerRow& row, const LayerInputs& saved);

}  // namespace modellint
