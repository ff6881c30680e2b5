#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/signatures.h"
#include "model/file_fault.h"
#include "model/model.h"

// A model set against its previous one.
namespace modellint {

// Whether models of this kind have something that `diff` compares.
bool IsComparable(ModelKind kind);

// What keeps a model's signatures or its list of tensors from being known. Tensor data does not count.
std::optional<FileFault> WhyNotComparable(const Model& model);

// A meta graph of the previous model, and the one with the same tags now.
struct MetaGraphPair {
  const Model& model;
  const Program& before;
  const Program* after;  // Null if it is gone.

  static std::vector<MetaGraphPair> AllIn(const Model& model);
};

// A serving signature of a meta graph that is still there.
struct SignaturePair {
  const Program& program;  // Of the new model.
  const std::string& name;
  const tensorflow::SignatureDef& before;
  const tensorflow::SignatureDef* after;  // Null if it is gone.

  static std::vector<SignaturePair> AllIn(const Model& model);
};

}  // namespace modellint
