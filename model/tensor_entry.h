#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "model/dtype.h"
#include "model/place.h"
#include "model/shape.h"
#include "model/tensor_content.h"
#include "model/value_scan.h"
#include "model/weights/tensor_coding.h"

namespace modellint {

enum class TensorRole : uint8_t {
  kParameter,
  kOptimizer,  // State that only training needs.
  kCopy,       // A parameter that is also stored under another key.
  kOther,      // A counter, a metric, a shape, a text.
};

// For a stored variable of which nothing else is known.
TensorRole RoleByType(DataType dtype, const Shape& shape);
// For a constant of a graph, whose wide integers are shapes and indexes.
TensorRole RoleOfConstant(DataType dtype);

// A tensor whose values a model holds: a stored variable, or a constant of two or more elements.
struct TensorEntry {
  std::string name;
  std::string description;  // For messages: "tensor 'a'".
  Place place;
  DataType dtype = tensorflow::DT_INVALID;
  Shape shape{};
  int64_t bytes = 0;
  bool is_bookkeeping = false;        // What every model holds for its own ends, such as the names for its saver.
  TensorContent content{};            // Valid as long as the model. Empty if there are no plain bytes.
  std::vector<std::string> slices{};  // Each as "[0:100, :]".
  std::string variable{};             // The name that a person gave it, where `name` is a key that does not tell.
  std::string stem{};                 // A name that tells more than either, or outlasts an export.
  TensorRole role = TensorRole::kParameter;
  TensorCoding coding{};
  bool is_in_graph = false;  // A constant of a model that also has a checkpoint.

  const std::string& Label() const { return !stem.empty() ? stem : variable.empty() ? name : variable; }
};

using TensorVisitor = std::function<void(const TensorEntry&)>;

enum class TensorChoice {
  kWeights,  // Where a model keeps its weights apart from its graph, without the graph's small constants.
  kAll,
};

// A tensor with a NaN or an infinity.
struct NonFiniteTensor {
  Place place;
  std::string subject;
  std::string description;  // "tensor 'a' (float32 [2, 3])"
  Shape shape;
  ValueScan scan;
  bool trainable = false;
  std::vector<std::string> keys{};  // Those under which it is stored, if the subject is its variable's name.
  std::string infinity_cause{};     // For messages, where the format knows a likely one.
};

}  // namespace modellint
