#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "base/text.h"
#include "engine/rule.h"
#include "formats/tensorflow/checkpoint/checkpoint.h"
#include "formats/tensorflow/checkpoint/slice_group.h"
#include "formats/tensorflow/restore/graph_slices.h"
#include "formats/tensorflow/restore/restore_source.h"
#include "formats/tensorflow/restore/saver.h"
#include "rules/common/checkpoint_faults.h"

namespace modellint {
namespace {

// A saver writes a faulty variable's slices as they are, so the checkpoint's copy of the fault is not reported again.
template <CheckpointFault::Kind kKind>
void ReportSliceFaults(const Model& model, Reporter& out) {
  const auto& in_graph = model.Derived<GraphSlices>();
  for (const CheckpointFault& fault : in_graph.faults) {
    if (fault.kind == kKind) out.Add(fault.fault);
  }
  for (const Checkpoint* checkpoint : CheckpointsOf(model)) {
    const bool own = checkpoint == &Checkpoint::Of(model);
    for (const CheckpointFault& fault : checkpoint->faults()) {
      if (fault.kind == kKind && !(own && in_graph.faulty_names.contains(fault.fault.subject))) out.Add(fault.fault);
    }
  }
}

std::optional<std::string> SliceSpecProblem(const RestoredTensor& tensor) {
  const auto spec = ParseSliceSpec(tensor.spec);
  if (!spec) return "does not parse: " + spec.error().message;
  if (spec->extents.size() != spec->full_dims.size()) {
    return fmt::format("has {} for {}", Counted(std::ssize(spec->extents), "extent"),
                       Counted(std::ssize(spec->full_dims), "dimension"));
  }
  return BoundsProblem(tensor.key, spec->full_dims, spec->extents, true);
}

void SliceSpecsAreValid(const Node& node, Reporter& out) {
  if (node.op() != "RestoreV2") return;
  const auto& faulty_names = node.graph().program().model().Derived<GraphSlices>().faulty_names;
  std::set<std::string_view> reported;
  for (const RestoredTensor& tensor : TensorsReadBy(node)) {
    if (tensor.spec.empty() || faulty_names.contains(tensor.key)) continue;
    const auto problem = SliceSpecProblem(tensor);
    if (!problem || !reported.insert(tensor.key).second) continue;
    out.Add(node.place().Field("input", 2), tensor.key, "{} reads '{}' with the slice spec '{}', which {}",
            node.Describe(), tensor.key, tensor.spec, *problem);
  }
}

constexpr Rule kSliceRules[] = {
    {
        .id = "slice/rank-mismatch",
        .severity = Severity::kError,
        .summary = "A slice has another number of dimensions than its tensor.",
        .details = "In a `SaveSliceInfoDef`, `full_shape`, `var_offset` and `var_shape` differ in length; or a "
                   "checkpoint's slice has not one extent for each dimension. Building a saver or reading the tensor "
                   "fails with \"Mismatching ranks\", except that a surplus offset is ignored.",
        .help = "give the slice one offset and one length for each dimension of the whole",
        .check = ReportSliceFaults<CheckpointFault::Kind::kSliceRank>,
    },
    {
        .id = "slice/out-of-bounds",
        .severity = Severity::kError,
        .summary = "A slice does not fit in its tensor.",
        .details =
            "In some dimension the full size or the offset is negative, the length is not positive, or the slice "
            "ends past the tensor. Building a saver fails or aborts. An offset that overflows is saved, and "
            "cannot be read back.",
        .help = "correct the slice's offset and length, or the full shape, and save again",
        .check = ReportSliceFaults<CheckpointFault::Kind::kSliceBounds>,
    },
    {
        .id = "slice/shape-mismatch",
        .severity = Severity::kError,
        .summary = "A slice is declared with another shape than its data has.",
        .details = "`var_shape` is incompatible with the variable's node, so building a saver fails; or a checkpoint "
                   "stores a slice in another shape than its extents, which TensorFlow may read regardless.",
        .help = "make the slice's lengths equal to the shape of the part that it describes",
        .check = ReportSliceFaults<CheckpointFault::Kind::kSliceShape>,
    },
    {
        .id = "slice/inconsistent",
        .severity = Severity::kError,
        .summary = "The slices of one tensor disagree about its shape or dtype.",
        .details =
            "Parts with one `full_name` differ in `full_shape` or dtype, or a stored slice has another dtype than "
            "the whole. TensorFlow aborts the process when it saves or reads them.",
        .help = "give all parts of a variable the same full shape and dtype, or give the odd one another full_name",
        .check = ReportSliceFaults<CheckpointFault::Kind::kSliceInconsistent>,
    },
    {
        .id = "slice/overlap",
        .severity = Severity::kError,
        .summary = "Two slices of one tensor share elements.",
        .details = "Two slices intersect in every dimension. TensorFlow saves them without complaint, and reading the "
                   "checkpoint then fails with \"Overlapping slices\".",
        .help = "let each slice start where the one before it ends, and save again",
        .check = ReportSliceFaults<CheckpointFault::Kind::kSliceOverlap>,
    },
    {
        .id = "slice/gap",
        .severity = Severity::kError,
        .summary = "The slices of a tensor do not cover all of it.",
        .details = "The slices hold fewer elements than the whole, or a checkpoint lists a slice without storing it. "
                   "TensorFlow saves such a tensor without complaint, and reading it whole then fails.",
        .help = "include every part of the partitioned variable, and save again",
        .check = ReportSliceFaults<CheckpointFault::Kind::kSliceGap>,
    },
    {
        .id = "slice/cannot-rejoin",
        .severity = Severity::kWarning,
        .summary = "A tensor is stored in slices of a dtype that TensorFlow cannot join.",
        .details = "A V2 checkpoint can be read in other slices than it was saved in only for float32, float64, "
                   "bfloat16, the complex types, bool, the signed integers, uint4, uint8, qint8, quint8 and qint32. "
                   "`MaxShardSizePolicy` on a float16 variable writes a checkpoint that `Checkpoint.read` refuses.",
        .help = "save the variable whole (raise `max_shard_size`), or in a dtype such as float32 or bfloat16",
        .check = ReportCheckpointFaults<CheckpointFault::Kind::kSliceCannotRejoin>,
    },
    {
        .id = "slice/bad-spec",
        .severity = Severity::kError,
        .summary = "A restore op asks for an impossible slice.",
        .details =
            "A constant `shape_and_slices` string of a `RestoreV2` is the full dimensions and then the extents, "
            "as in `6 4 2,2:-`. If it does not parse, has not one extent for each dimension, or is out of bounds, "
            "`import_meta_graph` fails.",
        .help =
            "build the saver again, or correct the string: the full dimensions, then 'start,length' or '-' for each",
        .check = Each<SliceSpecsAreValid>,
    },
};

}  // namespace

RuleTable SliceRules() { return kSliceRules; }

}  // namespace modellint
