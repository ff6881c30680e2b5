#pragma once

#include <vector>

#include "engine/diagnostic.h"
#include "model/model_source.h"

namespace modellint {

// Sets `is_bulk` and `stand_in` in the model's diagnostics.
void MarkBulkFiles(const ModelSource& source, std::vector<Diagnostic>& diagnostics);

}  // namespace modellint
