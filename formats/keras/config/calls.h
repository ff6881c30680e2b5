#pragma once

#include <string_view>
#include <vector>

#include "formats/keras/config/layer.h"

namespace modellint {

// Fills in the layer's calls from `inbound_nodes` of its object, in the form of Keras 2 or of Keras 3.
void ReadCalls(const KerasJson& object, KerasLayer& layer, KerasLoader& loader);

// `key` is "input_layers" or "output_layers".
std::vector<TensorRef> ReadModelPorts(const KerasLayer& model, std::string_view key, KerasLoader& loader);

}  // namespace modellint
