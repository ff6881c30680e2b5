#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/reach.h"
#include "proto/variable.pb.h"

namespace modellint {

// One tensor that a restore op reads.
struct RestoredTensor {
  const Node* op = nullptr;
  std::string_view key{};
  std::string_view spec{};  // Its `shape_and_slices`; empty for the whole tensor.
  DataType dtype = tensorflow::DT_INVALID;
  const Node* variable = nullptr;  // The one that it is assigned to as it is, if any.
  bool must_fit = false;           // Whether that assignment is meant to keep the variable's shape.
};

// RestoreV2, or the V1 format's Restore and RestoreSlice.
bool IsRestoreNode(const Node& node);
// Empty unless the names are a constant with one for each output. `variable` is not filled in.
std::vector<RestoredTensor> TensorsReadBy(const Node& restore);
// What the restore ops among these nodes read, and where the assignments among them put it.
std::vector<RestoredTensor> TensorsRestoredBy(const std::vector<const Node*>& nodes);

// A SaverDef, with its names resolved.
struct Saver {
  const tensorflow::SaverDef& def;
  const Program* program = nullptr;  // Null if it is bare.
  // Each is null if its name is at fault.
  const Node* filename = nullptr;
  const Node* save = nullptr;
  const Node* restore = nullptr;
  // What the two depend on at the top level. Not set if a name is at fault, or if an input on the way is.
  std::optional<Reach> saving{};
  std::optional<Reach> restoring{};

  // Whether `node`, whose ancestors are `reach`, depends on the file name.
  bool UsesFilename(const Node* node, const Reach& reach) const {
    return node != filename && reach.Contains(*filename);
  }
  // Whether the graph can be judged by what the saver does.
  bool sound() const { return saving && restoring && UsesFilename(save, *saving) && UsesFilename(restore, *restoring); }

  static const std::vector<Saver>& AllIn(const Model& model);
  // Null if the program has no SaverDef.
  static const Saver* Of(const Program& program);
};

// Whether no input of a reached node is unresolved, so that nothing is missed that was meant to be reached.
bool HasWholeEdges(const Reach& reach);

}  // namespace modellint
