#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "formats/tflite/kernels/call.h"
#include "formats/tflite/tflite_model.h"

namespace modellint::kernels {

// An objection with its place. The reason is a whole message.
struct PlacedObjection : Objection {
  Place place;
  std::string subject;
  size_t subgraph = 0;
  std::optional<size_t> op{};
  std::optional<size_t> tensor{};
  bool follows_free_batch = false;
  bool in_branch = false;  // It shows only when a branch is taken.
};

using Objections = std::vector<PlacedObjection>;

Place SubgraphPlace(const TfliteModel& model, size_t subgraph);
PlacedObjection AboutTensor(const TfliteModel& model, size_t subgraph, size_t tensor, Objection objection);
PlacedObjection AboutOperator(const TfliteModel& model, size_t subgraph, size_t op, Objection objection);

// What keeps the model from loading.
Objections CheckDeclarations(const TfliteModel& model, bool micro);
// Scales and zero points that mean nothing. The loader does not look at them.
Objections CheckParameterValues(const TfliteModel& model);
Objections CheckSignatures(const TfliteModel& model);

}  // namespace modellint::kernels
