#pragma once

#include <functional>
#include <string>

#include "formats/keras/config/layer.h"

namespace modellint {

// `is_repeat`: the file may hold this layer under an earlier path alone.
using LayerPathVisitor = std::function<void(const KerasLayer& layer, const std::string& path, bool is_repeat)>;

// The model and all layers in it, each with its path in a .keras file: "layers/dense_1". That of the model is empty.
void ForEachLayerPath(const KerasLayer& model, const LayerPathVisitor& visit);

// With the name that Keras 2.13 and older wrote for `layers`.
std::string OldLayerPath(const std::string& path);

// The layers that it holds, in Keras's order.
std::vector<const KerasLayer*> SublayersOf(const KerasLayer& layer);

}  // namespace modellint
