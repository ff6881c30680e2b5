#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "formats/tensorflow/shapes/frame.h"
#include "formats/tensorflow/shapes/inference.h"

// The shapes that a model writes down, and the wording of conflicts.
namespace modellint::shapes {

using ShapeProtos = google::protobuf::RepeatedPtrField<tensorflow::TensorShapeProto>;

inline constexpr std::string_view kOutputShapes = "_output_shapes";
inline constexpr std::string_view kInputShapes = "_input_shapes";

// The node's `_output_shapes`; empty if it has none.
const ShapeProtos& RecordsOf(const Node& node);

// What a function says about one of its arguments. Any part may be null.
struct ArgumentRecord {
  const tensorflow::OpDef::ArgDef* arg = nullptr;
  const tensorflow::AttrValue* own_attr = nullptr;         // `_output_shapes` in `arg_attr`.
  const tensorflow::TensorShapeProto* own = nullptr;       // The shape in it.
  const tensorflow::TensorShapeProto* listed = nullptr;    // Its entry of `_input_shapes`, unless it is a handle.
  const tensorflow::TensorShapeProto* variable = nullptr;  // From `handle_data`.

  // The one that TensorFlow goes by.
  const tensorflow::TensorShapeProto* shape() const { return own != nullptr ? own : listed; }
};
std::vector<ArgumentRecord> ArgumentRecordsOf(const Graph& function);

// `inputs` are the node's data inputs.
ShapeConflict ConflictOf(const Node& node, const Objection& objection, std::span<const Fact> inputs);
ShapeConflict OutputConflict(const Node& node, size_t output, const Dims* recorded, const Dims* inferred);
// A conflict of kind kRecord that points at `record`.
ShapeConflict ArgumentConflict(const Graph& function, const ArgumentRecord& argument,
                               const google::protobuf::Message& record, std::string_view predicate);
// Nothing if the shape is well-formed. `owner` is what has the shape, for the message.
std::optional<ShapeConflict> Malformation(const tensorflow::TensorShapeProto& shape, Place place,
                                          std::string_view subject, std::string_view owner);

// The first tensor of a signature whose stated shape contradicts what the top level's frame knows.
std::optional<ShapeConflict> SignatureConflict(const Frame& top, Pool& pool);
// Malformed shapes in signatures and saved variables.
std::vector<ShapeConflict> MalformedDeclarations(const Program& program);
// The first saved variable that is bound to an argument whose handle data gives another shape.
std::optional<ShapeConflict> BoundVariableConflict(const Program& program, Pool& pool);

}  // namespace modellint::shapes
