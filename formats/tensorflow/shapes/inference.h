#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "formats/tensorflow/graph/program.h"
#include "model/place.h"
#include "model/shape.h"

// Static shape inference. What is not known stays unknown and never gives a conflict; neither does a node that
// Model::IsBroken, or anything that follows from an earlier conflict.
namespace modellint {

struct ShapeConflict {
  enum class Kind : uint8_t {
    kMalformed,  // A TensorShapeProto that describes no shape.
    kAttr,       // An attr value that the op refuses whatever its inputs are.
    kOperands,   // Inputs whose shapes, or constant values, the op cannot take.
    kHeldType,   // A variable, list or table that is used as one of another type.
    kRecord,     // A recorded shape that contradicts the inferred one.
  };

  Kind kind = Kind::kOperands;
  const Node* node = nullptr;  // Null if the fault is in a function's arguments.
  Fault fault;
  bool refused = true;  // Whether TensorFlow fails on it, when it loads the model or runs the node.
};

// What TensorFlow would find when it imports each graph of the program alone, and when it runs the top level.
std::vector<ShapeConflict> FindShapeConflicts(const Program& program);

// A top-level tensor that is given a shape in the place of its own.
struct FedShape {
  const Node* node = nullptr;
  int64_t port = 0;
  Shape shape;
};

struct FedInference {
  std::vector<ShapeConflict> conflicts;  // Never of records; nearest to the inputs first.
  std::vector<Shape> outputs;            // One for each output that was asked for.
};

// Infers what `outputs` need, as far back as the fed tensors and through function calls. Recorded shapes are ignored,
// since they describe the graph with its own inputs. An output that is a control source only has its node run.
FedInference InferWithFeeds(const Program& program, std::span<const FedShape> feeds, std::span<const Source> outputs);

}  // namespace modellint
