#pragma once

#include "engine/rule.h"
#include "formats/tflite/kernels/verdict.h"

namespace modellint {

// The check of a rule that reports one kind of the interpreter's refusals.
template <TfliteDefect kDefect>
void ReportRefusals(const Model& model, Reporter& out) {
  for (const TfliteRefusal& refusal : model.Derived<TfliteVerdict>().refusals) {
    if (refusal.defect == kDefect) out.Add(refusal.fault).AtMost(refusal.severity);
  }
}

}  // namespace modellint
