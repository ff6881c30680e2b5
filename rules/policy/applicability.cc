#include "rules/policy/applicability.h"

#include "model/graph_summary.h"

namespace modellint {

bool CanApplyPolicy(const Model& model, PolicyNeed need, Reporter& out) {
  if (need == PolicyNeed::kValues) {
    if (!model.options().opens_values && (model.source().promises.tensors || !model.Graphs().empty()))
      out.CannotApply("--no-weights keeps it from reading values");
    return model.options().opens_values;
  }
  if (need == PolicyNeed::kDevice) {
    if (!model.Graphs().empty() && model.Graphs().front().device) return true;
    if (model.source().promises.tensors || !model.Graphs().empty()) out.CannotApply("it is no .tflite model");
    return false;
  }
  if (need == PolicyNeed::kTensors || (need == PolicyNeed::kGraph ? !model.Graphs().empty() : model.TakesRequests()))
    return true;
  // Nobody expects ops or signatures of a script or a state file, and what cannot be read is reported as that.
  const bool is_model_proper = model.source().promises.tensors || !model.Graphs().empty();
  if (is_model_proper)
    out.CannotApply(need == PolicyNeed::kGraph ? "it has no graph"
                                               : "it is not a model that is called through signatures");
  return false;
}

}  // namespace modellint
