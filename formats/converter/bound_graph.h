#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/converter/request.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/program.h"
#include "model/place.h"

namespace modellint {

// A request together with one model that it converts.
struct BoundGraph {
  BoundGraph(const ConverterRequest& flags, const Model& source);

  // A listed array that was looked up in the graph.
  struct Array {
    const ListedArray* listed;
    Source source;
  };

  // The Placeholder that an input stands for, or null.
  static const Node* PlaceholderOf(const Array& array);
  // Unknown where an old graph cannot tell a scalar from an unknown shape.
  Shape PlaceholderShape(const Node& placeholder) const;
  // Whether an input's shape contradicts its Placeholder's.
  bool HasShapeMismatch(const Array& array) const;
  static bool HasTypeMismatch(const Array& array);

  static const std::vector<BoundGraph>& AllIn(const Model& model);

  const ConverterRequest& request;
  const Model& model;
  const Program* program = nullptr;                     // Null if no meta graph has the tags.
  const tensorflow::SignatureDef* signature = nullptr;  // If exactly one is converted.
  std::vector<Fault> saved_model_faults;

  // These are filled in on the graph path only.
  std::vector<Array> arrays;
  // The tensors at which the graph is cut, and the nodes that are converted with all they need. Both are empty unless
  // every name is known and sound.
  std::vector<Source> fed;
  std::vector<Source> fetched;
};

}  // namespace modellint
