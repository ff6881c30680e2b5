#pragma once

#include "model/format.h"

namespace modellint {

// The model.json of TensorFlow.js with its shards: a layers model, a graph model, or weights alone.
extern const Format kTfjsFormat;

}  // namespace modellint
