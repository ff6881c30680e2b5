#pragma once

#include "model/format.h"

namespace modellint {

// A .safetensors file, or an index with its shards.
extern const Format kSafetensorsFormat;

}  // namespace modellint
