#pragma once

#include "formats/keras/config/layer.h"
#include "formats/keras/config/loader.h"

namespace modellint {

// Builds the model as Keras would, from its inputs forward: reports on its graph and shapes, and gives each layer its
// variables.
void InferLayers(KerasLayer& model, KerasLoader& loader);

}  // namespace modellint
