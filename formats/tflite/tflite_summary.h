#pragma once

#include "formats/tflite/tflite_model.h"
#include "model/graph_summary.h"
#include "model/tensor_entry.h"

namespace modellint {

// All subgraphs as one.
GraphSummary SummarizeTflite(const TfliteModel& model);
void ListTfliteTensors(const TfliteModel& model, const TensorVisitor& visit);

}  // namespace modellint
