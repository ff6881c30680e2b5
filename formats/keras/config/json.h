#pragma once

#include <cstdint>
#include <string>

#include "formats/json/json.h"

namespace modellint {

using KerasJson = Json;

inline constexpr uint64_t kMaxKerasConfigBytes = kMaxJsonBytes;

// As Python reads it. Keras's wrappers of tuples become lists. The error follows "it".
Result<KerasJson> ParseKerasJson(std::string text);

}  // namespace modellint
