#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/tensorflow/checkpoint/extent.h"
#include "formats/tensorflow/checkpoint/stored_checkpoint.h"
#include "model/place.h"

namespace modellint {

// One slice, as a VariableDef, a checkpoint or a restore op describes it.
struct SlicePart {
  std::string_view name{};                             // Empty if it goes by its extents.
  const google::protobuf::Message* message = nullptr;  // Where to report it; null for the group's file.
  std::span<const int64_t> full_dims{};
  std::span<const Extent> extents{};
  DataType dtype = tensorflow::DT_INVALID;  // DT_INVALID if unknown.
  Shape shape{};                            // Of the variable or the data that stands for it.
  bool has_data = true;
};

// The slices of one tensor.
struct SliceGroup {
  std::string_view name;
  std::string file{};
  DataType dtype = tensorflow::DT_INVALID;  // Of the whole; DT_INVALID if only the parts have one.
  bool complete = true;                     // False if there may be more parts, so that a gap means nothing.
  bool allows_whole_extents = true;         // A VariableDef has no way to say "the whole dimension".
  std::vector<SlicePart> parts{};
};

// The first that applies of: another rank, out of bounds, another shape, inconsistent, overlap, gap.
std::optional<CheckpointFault> FirstFaultOf(const SliceGroup& group);

// "covers rows 900 to 1099, but 'embedding' has 1000 rows"; nothing if the extents, one per dimension, fit.
std::optional<std::string> BoundsProblem(std::string_view tensor, std::span<const int64_t> full_dims,
                                         std::span<const Extent> extents, bool allows_whole_extents);

}  // namespace modellint
