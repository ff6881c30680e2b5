#pragma once

#include "formats/tflite/tflite_model.h"
#include "model/graph_summary.h"

namespace modellint {

// The arena is that of TFLite Micro, which goes by the recorded shapes.
DeviceNeeds DeviceNeedsOf(const TfliteModel& model);

}  // namespace modellint
