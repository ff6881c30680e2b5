#include "formats/tensorflow/checkpoint/checkpoint.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "base/text.h"
#include "formats/tensorflow/checkpoint/checkpoint_objects.h"
#include "formats/tensorflow/checkpoint/slice_group.h"
#include "formats/tensorflow/checkpoint/sorted_table.h"
#include "formats/tensorflow/model_kind.h"
#include "formats/tensorflow/saved_model/layout.h"
#include "model/protobuf/protobuf_compat.h"

namespace modellint {
namespace {

// The dtypes for which TensorFlow can copy from one slice into another.
bool CanRejoinSlices(DataType dtype) {
  using namespace tensorflow;  // NOLINT(google-build-using-namespace): the names of DataType
  constexpr std::array kTypes = {DT_FLOAT, DT_DOUBLE, DT_BFLOAT16, DT_COMPLEX64, DT_COMPLEX128, DT_INT4,
                                 DT_INT8,  DT_INT16,  DT_INT32,    DT_INT64,     DT_UINT4,      DT_UINT8,
                                 DT_BOOL,  DT_QINT8,  DT_QUINT8,   DT_QINT32};
  return std::ranges::count(kTypes, dtype) > 0;
}

SliceGroup StoredSliceGroup(const StoredTensor& tensor, const std::string& file) {
  SliceGroup group{.name = tensor.name, .file = file, .dtype = tensor.dtype};
  group.parts.reserve(tensor.slices.size());
  for (const StoredSlice& slice : tensor.slices) {
    SlicePart part{.full_dims = tensor.dims, .extents = slice.extents, .has_data = slice.piece != nullptr};
    if (part.has_data) {
      part.dtype = slice.piece->dtype;
      part.shape = slice.piece->shape();
    }
    group.parts.push_back(std::move(part));
  }
  return group;
}

// Turns a position in a slice into one in the whole tensor, and keeps it if it comes first. -1 is no position.
void KeepEarlierPosition(const StoredTensor& tensor, const StoredSlice& slice, int64_t in_slice, int64_t& first) {
  if (in_slice < 0) return;
  int64_t position = 0;
  int64_t stride = 1;
  for (size_t axis = tensor.dims.size(); axis-- > 0;) {
    position += (slice.extents[axis].start + in_slice % slice.piece->dims[axis]) * stride;
    in_slice /= slice.piece->dims[axis];
    stride *= tensor.dims[axis];
  }
  if (first < 0 || position < first) first = position;
}

// Empty for a model that has no checkpoint.
std::string OwnPrefixOf(const Model& model) {
  if (const SavedModelLayout* layout = SavedModelLayout::Of(model)) return layout->VariablesPrefix();
  return model.kind() == ModelKind::kCheckpoint ? model.path() : "";
}

}  // namespace

Checkpoint::Checkpoint(const Tree& tree, const std::string& prefix, ReadDepth depth)
    : stored_(prefix.empty() ? StoredCheckpoint() : ReadCheckpoint(tree, prefix, depth)) {
  if (!stored_.sound()) return;
  CheckSlices();
  if (depth > ReadDepth::kPromises) object_graph_ = ReadCheckpointObjects(stored_, arena_);
  sound_ = stored_.sound();
}

Checkpoint::Checkpoint(const Model& model) : Checkpoint(model.tree(), OwnPrefixOf(model), model.options().depth) {}

void Checkpoint::CheckSlices() {
  for (const StoredTensor& tensor : stored_.tensors) {
    if (tensor.slices.empty()) continue;
    if (auto fault = FirstFaultOf(StoredSliceGroup(tensor, files().front()))) {
      stored_.faults.push_back(std::move(*fault));
    } else if (!is_v1() && !CanRejoinSlices(tensor.dtype)) {
      stored_.AddFault(CheckpointFault::Kind::kSliceCannotRejoin, files().front(), tensor.name,
                       fmt::format("'{}' is stored in {}, and TensorFlow cannot join slices of {}: it can be read only "
                                   "in these very slices",
                                   tensor.name, Counted(static_cast<int64_t>(tensor.slices.size()), "slice"),
                                   TypeName(tensor.dtype)));
    }
  }
}

const std::string& Checkpoint::FileOf(const StoredTensor& tensor) const {
  return !sound_ || is_v1() || !tensor.slices.empty() ? files().front() : stored_.ShardOf(tensor);
}

ValueScan Checkpoint::ScanOf(const StoredTensor& tensor) const {
  if (const auto whole = stored_.scans.find(&tensor); whole != stored_.scans.end()) return whole->second;
  ValueScan scan;
  if (!sound_) return scan;
  int64_t first_nan = -1;
  int64_t first_infinity = -1;
  for (const StoredSlice& slice : tensor.slices) {
    const auto piece = stored_.scans.find(slice.piece);
    if (piece == stored_.scans.end()) continue;
    scan.Append(piece->second);
    KeepEarlierPosition(tensor, slice, piece->second.first_nan, first_nan);
    KeepEarlierPosition(tensor, slice, piece->second.first_infinity, first_infinity);
  }
  scan.first_nan = first_nan;
  scan.first_infinity = first_infinity;
  return scan;
}

bool Checkpoint::all_finite() const {
  return std::ranges::all_of(stored_.scans, [](const auto& entry) { return entry.second.all_finite(); });
}

void Checkpoint::ForEachMessage(const RowMessageVisitor& visit) const {
  if (!sound_) return;
  tensorflow::BundleHeaderProto header;
  tensorflow::BundleEntryProto entry;
  tensorflow::SavedTensorSlices record;
  for (const std::string& path : std::span(files()).first(is_v1() ? files().size() : 1)) {
    const auto file = stored_.tree->Open(path);
    if (!file) continue;
    // The table has passed once; a fault now only ends the visit.
    static_cast<void>(ReadTable(*file, [&](std::string_view key, std::string_view value) {
      google::protobuf::Message* message = &entry;
      if (key.empty()) message = &header;
      if (is_v1()) message = &record;
      if (ParseBinary(value, *message)) visit(path, TensorNameInKey(key), *message);
      return true;
    }));
  }
}

}  // namespace modellint
