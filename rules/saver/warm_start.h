#pragma once

#include "engine/reporter.h"
#include "engine/settings.h"
#include "model/model.h"

namespace modellint {

// Whether the rules that are on compare something in the model with a checkpoint that its options name.
bool ComparesWarmStart(const Model& model, const Settings& settings);

// For a model without a graph: see WeightsToRestore.
bool IsRestoredByItsWeights(const Model& model);
void ReportWeightsNotStored(const Model& model, Reporter& out);
void ReportWeightsStoredOtherwise(const Model& model, Reporter& out);

}  // namespace modellint
