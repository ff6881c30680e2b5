#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/dtype.h"
#include "model/place.h"
#include "proto/object_graph.pb.h"

// Nests of Python values, as an object graph stores them.
namespace modellint {

using NestItems = google::protobuf::RepeatedPtrField<tensorflow::StructuredValue>;

// Why tf.saved_model.load cannot rebuild something.
struct LoadObstacle {
  Place place;
  std::string problem;  // Goes on a sentence that begins with what holds the fault: "has a value of no kind".
  // TensorFlow's own saver writes this, and the model still serves.
  bool is_saver_quirk = false;
  // False for a breach of the format that the loader lets pass.
  bool stops_loading = true;
};

// The first part of the nest that does not decode. `place` is the nest's own, which may be an absent field.
std::optional<LoadObstacle> FindUndecodable(const tensorflow::StructuredValue& nest, const Place& place);

// The items of a list or tuple; null for any other value.
const NestItems* ItemsOf(const tensorflow::StructuredValue& value);

// The tensors that a nest's specs stand for.
struct NestTensors {
  struct Spec {
    DataType type;
    const tensorflow::TensorShapeProto* shape;
  };

  std::vector<Spec> plain;  // In the order in which Python flattens the nest.
  int64_t components = 0;   // Of composite specs, whose types we do not work out.
  bool exact = true;        // False if there may be more.
  bool only_specs = true;   // False if a leaf is a Python value.

  int64_t size() const { return static_cast<int64_t>(plain.size()) + components; }
};
NestTensors TensorsIn(const tensorflow::StructuredValue& nest);

bool IsPythonIdentifier(std::string_view name);
bool IsPythonKeyword(std::string_view name);

}  // namespace modellint
