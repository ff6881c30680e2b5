#pragma once

#include "formats/keras/layers/layer_call.h"

namespace modellint {

// Makes the calls of a functional model in an order that their inputs allow, and reports on those that cannot be made.
// Fills in the model's `order`, `input_shapes` and `output_shapes`.
void RunNetwork(KerasLayer& model, KerasLoader& loader, const LayerCall::PartCaller& call_layer);

// Of the parts in the model's `order`. Reports those that have not.
bool HaveUniqueNames(const KerasLayer& model, KerasLoader& loader);

Shape InputLayerShape(const KerasLayer& input);

}  // namespace modellint
