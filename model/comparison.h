#pragma once

#include <string>
#include <vector>

#include "model/graph_summary.h"
#include "model/model.h"

namespace modellint {

// A model set against its previous one.

// Whether the model has something that `diff` compares.
bool IsComparable(const ModelSource& source);

// Read no more than the comparison needs. What the config says is about the new model alone.
ModelOptions OptionsForComparing(ModelOptions options);
ModelOptions OptionsForOldModel(const ModelOptions& of_new);

// "signature 'a'"; "the model" for the one without a name.
std::string DescribeSignature(const std::string& name);
// Whether callers can give its inputs and take its outputs by number.
bool IsCalledByPosition(const SignatureSpec& signature);

// A graph of the previous model, and the one with the same tags now.
struct GraphPair {
  const Model& model;
  const GraphSummary& before;
  const GraphSummary* after;  // Null if it is gone.

  static std::vector<GraphPair> AllIn(const Model& model);
};

// A signature that both models have.
struct SignaturePair {
  const SignatureSpec& before;
  const SignatureSpec& after;

  static std::vector<SignaturePair> AllIn(const Model& model);
};

}  // namespace modellint
