#pragma once

#include <string>

#include "formats/keras/config/layer.h"
#include "model/graph_summary.h"

namespace modellint {

// Of a model that InferLayers has seen. Its ops are the classes of its layers.
GraphSummary SummarizeKerasModel(const KerasLayer& model, const std::string& file);

}  // namespace modellint
