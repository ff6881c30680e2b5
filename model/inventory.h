#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "formats/tensorflow/saved_model/model_files.h"
#include "model/discovery.h"
#include "model/model.h"
#include "model/tensor_spec.h"

// What a model holds, as `inspect` shows it. Names are as the model has them, not yet escaped.
namespace modellint {

struct InventoryPort {
  std::string key;
  std::vector<std::string> tensors;
  TensorSpec spec;
};

struct InventorySignature {
  std::string name;
  std::string method{};
  std::vector<InventoryPort> inputs{};  // Both sorted by key.
  std::vector<InventoryPort> outputs{};
};

// A meta graph, a GraphDef, or all subgraphs of a .tflite file.
struct InventoryGraph {
  std::vector<std::string> tags{};
  std::string written_by{};  // A TensorFlow release, if the file says.
  std::vector<InventorySignature> signatures{};
  std::vector<InventoryPort> placeholders{};  // Of a graph without signatures.
  int64_t nodes = 0;
  int64_t functions = 0;
  std::map<std::string, int64_t, std::less<>> ops{};
  std::string oldest_release{};             // The oldest one we know that has all of its ops but the unknown ones.
  std::vector<std::string> limiting_ops{};  // Those that the release before it lacks.
  std::vector<std::string> unknown_ops{};
};

struct InventoryTensor {
  std::string name;
  DataType dtype = tensorflow::DT_INVALID;
  Shape shape{};
  int64_t bytes = 0;
  std::vector<std::string> slices{};  // Each as "[0:100, :]".
};

struct Inventory {
  std::string path;
  ModelKind kind = ModelKind::kMessage;
  std::string message_type{};  // Of its protobuf file.
  std::vector<ModelFile> files{};
  std::vector<InventoryGraph> graphs{};
  std::vector<InventoryTensor> tensors{};  // The checkpoint's, or without one the constants of two or more elements.
  std::vector<std::string> problems{};     // What keeps the inventory from being complete.
};

Inventory InventoryOf(const Model& model);

}  // namespace modellint
