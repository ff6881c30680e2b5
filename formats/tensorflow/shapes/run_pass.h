#pragma once

#include <optional>
#include <span>
#include <vector>

#include "formats/tensorflow/shapes/facts.h"
#include "formats/tensorflow/shapes/frame.h"
#include "formats/tensorflow/shapes/inference.h"
#include "formats/tensorflow/shapes/plan.h"

namespace modellint::shapes {

struct RunOptions {
  // Top-level tensors that a caller supplies. With `keeps_shapes` they keep their own shapes and lose only their
  // values.
  std::span<const FedShape> feeds{};
  bool keeps_shapes = false;
  bool compares_records = false;
};

struct RunOutcome {
  Frame top;
  // At nodes that are certain to run. A fault in a branch that may never be taken is none.
  std::vector<ShapeConflict> failures{};
  std::optional<ShapeConflict> stale_record{};
};

// Follows what the top level's goal needs, into each function with the arguments that it is called with. Recorded
// shapes are never believed, as no kernel reads them.
RunOutcome RunProgram(const Program& program, const Plans& plans, const RunOptions& options, Pool& pool);

}  // namespace modellint::shapes
