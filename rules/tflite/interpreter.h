#pragma once

#include "engine/rule.h"
#include "formats/tflite/kernels/verdict.h"

namespace modellint {

void ReportRefusalsOf(TfliteDefect defect, const Model& model, Reporter& out);

// The check of a rule that reports one kind of the interpreter's refusals.
template <TfliteDefect kDefect>
void ReportRefusals(const Model& model, Reporter& out) {
  ReportRefusalsOf(kDefect, model, out);
}

}  // namespace modellint
