#pragma once

#include <string>
#include <string_view>
#include <unordered_set>

#include "formats/tensorflow/graph/constant.h"
#include "model/model.h"

namespace modellint {

// GraphDef files that TensorFlow is not meant to load.

// Whether the model is a text graph for OpenCV's DNN module: a list of layers, which takes its weights from a frozen
// graph and has ops of its own. All its ops count as unknown.
bool IsOpenCvGraph(const Model& model);

// The frozen graph beside a text graph for OpenCV that has most of the names in it. For Model::Derived.
struct FrozenTwin {
  explicit FrozenTwin(const Model& model);

  std::string path;  // Empty if there is none.
  bool has_same_stem = false;
  std::unordered_set<std::string_view> lacks;  // The nodes that the text graph reads and neither file has.
};

inline constexpr std::string_view kTensorFlowJsManifest = "weights_manifest.json";

// Whether the model is a graph for TensorFlow.js 0.x, whose converter moves the constants' values to other files.
bool IsTensorFlowJsGraph(const Model& model);
// Whether the tensor has elements and stores none. TensorFlow takes them to be zeros.
bool StoresNoValues(const Document& document, const tensorflow::TensorProto& tensor);

}  // namespace modellint
