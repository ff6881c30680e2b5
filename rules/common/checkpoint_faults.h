#pragma once

#include "engine/reporter.h"
#include "formats/tensorflow/checkpoint/checkpoint.h"

namespace modellint {

// Reports the faults of this kind in the model's checkpoint. Of one that it only restores from, harmless ones are left
// to the check of that checkpoint itself.
void ReportCheckpointFaults(const Model& model, CheckpointFault::Kind kind, Reporter& out);

template <CheckpointFault::Kind kKind>
void ReportCheckpointFaults(const Model& model, Reporter& out) {
  ReportCheckpointFaults(model, kKind, out);
}

}  // namespace modellint
