#pragma once

#include <string_view>
#include <vector>

#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/signatures.h"

// What a model should do only while it is trained, where the answers of a signature depend on it.
namespace modellint {

struct TrainingLayer {
  const Signature* signature;
  const Node* node;
  std::string_view what;  // For messages: "dropout".
};

// Dropout, added noise and augmentation; `node` is the random op. Other random ops are taken to be sampling.
std::vector<TrainingLayer> FindRandomLayers(const Program& program);
// Batch normalization by the mean and variance of the batch itself.
std::vector<TrainingLayer> FindNormsByBatch(const Program& program);

}  // namespace modellint
