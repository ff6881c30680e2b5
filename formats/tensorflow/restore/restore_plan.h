#pragma once

#include <string_view>
#include <vector>

#include "formats/tensorflow/checkpoint/checkpoint.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/restore/restore_source.h"

namespace modellint {

// One tensor that a restore needs.
struct NeededTensor {
  const Node* node;  // Where to report: the variable if it is known, or else the restore op.
  std::string_view key;
  DataType dtype;
  Shape shape;  // Of the whole; unknown if any will do.
  bool sliced = false;
  const Node* v1_op = nullptr;  // Set if the op can read only V1 files.
};

// What a graph reads by name from a sound checkpoint.  ObjectMatch pairs the variables of an object-based model.
struct RestorePlan {
  const Program& program;
  const RestoreSource& source;
  std::vector<NeededTensor> needs;

  // None for a graph whose saver is at fault. Restore ops that are broken at the first call are left out.
  static const std::vector<RestorePlan>& AllIn(const Model& model);
};

}  // namespace modellint
