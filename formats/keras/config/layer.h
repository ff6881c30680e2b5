#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/keras/config/classes.h"
#include "formats/keras/config/json.h"
#include "model/shape.h"

namespace modellint {

// One output of one call of a layer. Without a layer's name it is a constant.
struct TensorRef {
  std::string_view layer{};
  int64_t call = 0;
  int64_t output = 0;
  std::string key{};  // Among a model's inputs or outputs, if they are a map.
};

// What a functional model passes to one of its layers.
struct SavedCall {
  std::vector<TensorRef> tensors{};  // Those of all positional arguments.
  std::map<std::string, std::vector<TensorRef>> named{};
  size_t positional = 0;
  bool starts_with_list = false;
  const KerasJson* arguments = nullptr;  // A list, in the form of Keras 3.
  const KerasJson* keywords = nullptr;
};

struct KerasVariable {
  std::string name;
  Shape shape;
  bool trainable = true;
  std::string_view group{};  // In a .keras file, below the layer's own: "cell".
  bool is_borrowed = false;  // It belongs to a part, and only a .keras file stores it twice.
};

// Refers to the parsed config, which must outlive it.
struct KerasLayer {
  enum class Kind : uint8_t { kBuiltIn, kOperation, kCustom, kSequential, kFunctional };

  Kind kind = Kind::kCustom;
  std::string class_name{};
  std::string name{};
  std::string_view key{};                     // What the calls in its model know it by.
  std::shared_ptr<const KerasJson> config{};  // An object.
  const KerasJson* build_config = nullptr;    // If the loader uses it.
  bool is_shared = false;                     // Another model of the file may hold it too.
  std::string group{};                        // In a .keras file, below its owner's.
  std::string scope{};                        // "backbone/" in a model of that name within the file's model.
  std::vector<KerasLayer> parts{};            // A model's layers, or what a wrapper wraps.
  std::vector<SavedCall> calls{};
  std::vector<TensorRef> inputs{};  // Of a functional model.
  std::vector<TensorRef> outputs{};

  // What InferLayers adds.
  bool is_built = false;
  bool surely_built = false;  // Otherwise Keras may leave it without variables.
  std::vector<Shape> built_for{};
  std::optional<std::vector<KerasVariable>> variables{};  // Its own. Nothing if they are unknown.
  std::vector<size_t> order{};                            // Of the parts that Keras keeps, as it lists them.
  std::vector<Shape> input_shapes{};                      // Of a model that declares them.
  std::optional<std::vector<Shape>> output_shapes{};

  bool IsModel() const { return kind == Kind::kSequential || kind == Kind::kFunctional; }
  bool IsInput() const { return kind == Kind::kBuiltIn && class_name == "InputLayer"; }
  // "layer 'dense'"
  std::string Describe() const { return (IsModel() ? "model '" : "layer '") + name + "'"; }
};

// "hidden/kernel", "attention/query_dense/bias"
std::string VariableName(const KerasLayer& layer, const KerasVariable& variable);

// The scope of what lies in a model of this name.
std::string ScopeWithin(const std::string& scope, std::string_view model);

// Rebuilds the model at the top of a config, and reports on its structure, classes and arguments.
KerasLayer ReadKerasModel(const KerasJson& config, KerasLoader& loader);

}  // namespace modellint
