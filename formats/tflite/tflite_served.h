#pragma once

#include "formats/tflite/tflite_model.h"
#include "model/served_parts.h"

namespace modellint {

// Each subgraph that a signature runs or an operator of such a one calls, whole, since the interpreter prunes nothing.
ServedParts TraceTfliteSignatures(const TfliteModel& model, const GraphSummary& summary);

}  // namespace modellint
