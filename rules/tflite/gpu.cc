#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "base/pattern.h"
#include "engine/rule.h"
#include "formats/tflite/runtimes/operator_view.h"
#include "formats/tflite/runtimes/runtime_ops.h"
#include "rules/tflite/operator_groups.h"

namespace modellint {
namespace {

constexpr Option<std::vector<Pattern>> kOpsAllowedOnCpu{"allow", "The operators that may run on the CPU."};

const TfliteModel* ModelForGpu(const Model& model) {
  return model.options().runtime == TargetRuntime::kTfliteGpu ? TfliteOf(model) : nullptr;
}

// The operands whose values give the size of an operator's output.
struct SizingOperands {
  std::string_view op;
  size_t first;
  size_t last;
};
// clang-format off
constexpr SizingOperands kSizingOperands[] = {
    {"ARG_MAX", 1, 1}, {"ARG_MIN", 1, 1}, {"BATCH_TO_SPACE_ND", 1, 2}, {"BROADCAST_TO", 1, 1},
    {"CONV_3D_TRANSPOSE", 0, 0}, {"DILATE", 1, 1}, {"EXPAND_DIMS", 1, 1}, {"FILL", 0, 0}, {"MEAN", 1, 1},
    {"MIRROR_PAD", 1, 1}, {"MULTINOMIAL", 1, 1}, {"NON_MAX_SUPPRESSION_V4", 2, 2}, {"NON_MAX_SUPPRESSION_V5", 2, 2},
    {"ONE_HOT", 1, 1}, {"PAD", 1, 1}, {"PADV2", 1, 1}, {"RANDOM_STANDARD_NORMAL", 0, 0}, {"RANDOM_UNIFORM", 0, 0},
    {"RANGE", 0, 2}, {"REDUCE_ALL", 1, 1}, {"REDUCE_ANY", 1, 1}, {"REDUCE_MAX", 1, 1}, {"REDUCE_MIN", 1, 1},
    {"REDUCE_PROD", 1, 1}, {"RESHAPE", 1, 1}, {"RESIZE_BILINEAR", 1, 1}, {"RESIZE_NEAREST_NEIGHBOR", 1, 1},
    {"RFFT2D", 1, 1}, {"SCATTER_ND", 2, 2}, {"SEGMENT_SUM", 1, 1}, {"SLICE", 1, 2}, {"SPACE_TO_BATCH_ND", 1, 2},
    {"SPARSE_TO_DENSE", 1, 1}, {"SPLIT", 0, 0}, {"SPLIT_V", 1, 2}, {"STRIDED_SLICE", 1, 3}, {"SUM", 1, 1},
    {"TILE", 1, 1}, {"TOPK_V2", 1, 1}, {"TRANSPOSE", 1, 1}, {"TRANSPOSE_CONV", 0, 0}, {"UNIQUE", 0, 0},
    {"UNSORTED_SEGMENT_MAX", 2, 2}, {"UNSORTED_SEGMENT_MIN", 2, 2}, {"UNSORTED_SEGMENT_PROD", 2, 2},
    {"UNSORTED_SEGMENT_SUM", 2, 2}, {"WHERE", 0, 0},
};
// clang-format on

// When the interpreter knows a tensor's values. Each is later than those before it.
enum class KnownWhen { kAllocated, kComputedFromShapes, kComputedFromInputs };

class ValueTimes {
 public:
  explicit ValueTimes(const TfliteSubgraph& subgraph)
      : times_(subgraph.tensors.size(), KnownWhen::kComputedFromInputs) {}

  KnownWhen Latest(const DeclaredOperator& op, size_t first, size_t last) const {
    KnownWhen latest = KnownWhen::kAllocated;
    for (size_t i = first; i <= last && i < op.def().inputs.size(); ++i) {
      const DeclaredTensor input = op.Input(i);
      if (input && !input.is_constant() && ElementCount(input->shape) != 0)
        latest = std::max(latest, times_[input.index]);
    }
    return latest;
  }

  void Pass(const DeclaredOperator& op) {
    KnownWhen time = op.IsOneOf({"SHAPE", "RANK"}) ? KnownWhen::kAllocated : Latest(op, 0, SIZE_MAX);
    // Only these kernels work their result out while tensors are allocated.
    if (!op.IsOneOf({"SHAPE", "RANK", "BROADCAST_ARGS", "CONCATENATION", "GATHER", "MUL", "RANGE", "REDUCE_PROD",
                     "RESHAPE", "STRIDED_SLICE", "TILE"})) {
      time = std::max(time, KnownWhen::kComputedFromShapes);
    }
    for (size_t i = 0; i < op.def().outputs.size(); ++i) {
      if (op.Output(i)) times_[op.Output(i).index] = time;
    }
  }

 private:
  std::vector<KnownWhen> times_;
};

// For each operator of the first subgraph, when the size of its output is known.
std::vector<KnownWhen> SizeTimes(const TfliteModel& model) {
  std::vector<KnownWhen> sizes;
  ValueTimes times(model.subgraphs.front());
  for (const DeclaredOperator& op : DeclaredOperator::AllOf(model, 0)) {
    const auto* row = std::ranges::find(kSizingOperands, op.builtin(), &SizingOperands::op);
    sizes.push_back(row != std::end(kSizingOperands) ? times.Latest(op, row->first, row->last) : KnownWhen::kAllocated);
    times.Pass(op);
  }
  return sizes;
}

void GpuSizesAreStatic(const Model& source, Reporter& out) {
  const TfliteModel* model = ModelForGpu(source);
  if (model == nullptr) return;
  OperatorGroups groups(out);
  const std::vector<KnownWhen> sizes = SizeTimes(*model);
  for (const DeclaredOperator& op : DeclaredOperator::AllOf(*model, 0)) {
    const KnownWhen size = sizes[op.index];
    if (size == KnownWhen::kComputedFromInputs) {
      groups.Add(op, "gives a tensor whose size depends on values, so the GPU delegate refuses the model");
    } else if (size == KnownWhen::kComputedFromShapes) {
      groups.Add(op, "gets its size from shapes that are computed at run time, which stops the GPU delegate")
          .Help("convert with a fixed input shape, batch size included")
          .AtMost(Severity::kWarning);
    }
  }
}

// Weights that are unpacked once count as constants.
class GpuOperandCheck {
 public:
  explicit GpuOperandCheck(const TfliteSubgraph& subgraph) : is_unpacked_(subgraph.tensors.size()) {}

  // To follow "runs on the CPU: "; empty if nothing is known against the operator.
  std::string WhyRefused(const DeclaredOperator& op) {
    if (op.IsOneOf({"DEQUANTIZE", "DENSIFY"}) && op.Output(0)) is_unpacked_[op.Output(0).index] = IsFixed(op.Input(0));
    if (!GpuDelegateKnows(op.opcode())) return "the GPU delegate has no kernel for it";
    const std::string_view need = op.Input(0) && op.Output(0) ? UnmetNeed(op) : "";
    return need.empty() ? "" : fmt::format("the GPU delegate takes it only {}", need);
  }

 private:
  bool IsFixed(const DeclaredTensor& tensor) const {
    return !tensor || tensor.is_constant() || is_unpacked_[tensor.index] || ElementCount(tensor->shape) == 0;
  }

  static bool IsGpuCast(DataType from, DataType to) {
    using tensorflow::DT_BOOL, tensorflow::DT_FLOAT, tensorflow::DT_HALF, tensorflow::DT_INT32;
    if (from == DT_BOOL || to == DT_BOOL) return from == DT_FLOAT || from == DT_HALF || to == DT_FLOAT || to == DT_HALF;
    return (from == DT_FLOAT || from == DT_INT32) && (to == DT_FLOAT || to == DT_INT32);
  }

  static std::string_view UnmetOptionNeed(const DeclaredOperator& op) {
    const TfliteOptions& options = op.def().options;
    const std::string_view name = op.builtin();
    if (name == "SOFTMAX" && options.beta != 1) return "with a beta of 1";
    if (name == "MIRROR_PAD" && options.mode != 0) return "in the mode REFLECT";
    if (name == "STRIDED_SLICE" &&
        (options.ellipsis_mask != 0 || options.new_axis_mask != 0 || options.shrink_axis_mask != 0)) {
      return "if it adds and drops no axis, and has no ellipsis";
    }
    if (name == "FULLY_CONNECTED" && options.mode != 0) return "with unshuffled weights";
    if (name == "ADD_N" && op.def().inputs.size() != 2) return "with two inputs";
    return op.IsOneOf({"DEPTH_TO_SPACE", "SPACE_TO_DEPTH"}) && options.block_size == 1 ? "with blocks above 1" : "";
  }

  std::string_view UnmetNeed(const DeclaredOperator& op) const {
    const DeclaredTensor input = op.Input(0);
    const DeclaredTensor second = op.Input(1);
    const std::string_view name = op.builtin();
    if (!IsFixed(second) &&
        op.IsOneOf({"CUMSUM", "MEAN", "MIRROR_PAD", "PAD", "PADV2", "REDUCE_ALL", "REDUCE_ANY", "REDUCE_MAX",
                    "REDUCE_MIN", "REDUCE_PROD", "RESHAPE", "RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR", "REVERSE_V2",
                    "SUM", "TILE", "TOPK_V2", "TRANSPOSE"})) {
      return "with a constant second input";
    }
    if (op.IsOneOf({"SLICE", "STRIDED_SLICE", "PAD", "PADV2", "MIRROR_PAD"}) && input->shape.size() != 3 &&
        input->shape.size() != 4) {
      return "for tensors of rank 3 or 4";
    }
    if (name == "GATHER" && second && (second->shape.size() != 1 || second.dtype() != tensorflow::DT_INT32)) {
      return "with a flat list of int32 indices";
    }
    if (name == "CAST" && !IsGpuCast(input.dtype(), op.Output(0).dtype())) return "between float and int32 or bool";
    if (name == "DEQUANTIZE" && input.dtype() == tensorflow::DT_INT16) return "for 8-bit and float16 tensors";
    if (name == "FULLY_CONNECTED" && input.is_constant()) return "if its first input is no constant";
    return UnmetOptionNeed(op);
  }

  std::vector<bool> is_unpacked_;
};

void GpuTakesOperators(const Model& source, Reporter& out) {
  const TfliteModel* model = ModelForGpu(source);
  if (model == nullptr) return;
  // Where the delegate refuses the whole model, it leaves nothing to the CPU.
  if (out.IsOn("tflite/gpu-dynamic-size") && std::ranges::count(SizeTimes(*model), KnownWhen::kComputedFromInputs) > 0)
    return;
  const auto* allowed = out.Get(kOpsAllowedOnCpu);
  OperatorGroups groups(out);
  for (size_t subgraph = 0; subgraph < model->subgraphs.size(); ++subgraph) {
    GpuOperandCheck check(model->subgraphs[subgraph]);
    for (const DeclaredOperator& op : DeclaredOperator::AllOf(*model, subgraph)) {
      const std::string why = check.WhyRefused(op);
      if (why.empty() || (allowed != nullptr && MatchesAny(*allowed, op.opcode().Name()))) continue;
      groups.Add(op, "runs on the CPU: " + why);
    }
  }
}

constexpr Rule kTfliteGpuRules[] = {
    {
        .id = "tflite/gpu-dynamic-size",
        .summary = "A tensor gets its size at run time, which stops the GPU delegate.",
        .details = "Only with `target.runtime: tflite-gpu`. The delegate takes only graphs whose sizes are all known "
                   "once tensors are allocated, and its message names no operator. It is an error where a size in the "
                   "first subgraph depends on the values of an input, as after `WHERE`, and a warning where it is "
                   "computed from shapes, since releases differ in how much of that they do ahead. Read in LiteRT's "
                   "source, and not run on a GPU.",
        .help = "use a mask or a fixed count in the place of a selection, or move this step into the app",
        .check = GpuSizesAreStatic,
    },
    {
        .id = "tflite/gpu-fallback",
        .severity = Severity::kWarning,
        .summary = "The GPU delegate leaves an operator to the CPU.",
        .details = "Only with `target.runtime: tflite-gpu`. The delegate has no kernel for the operator, or none for "
                   "these operands or options. The model still runs, but its tensors are copied between the two, which "
                   "can be slower than the CPU alone. There is one finding for each kind of operator and cause. Read "
                   "in LiteRT's source, and not run on a GPU; a device may refuse more.",
        .help = "rewrite it with operators that the delegate has, or list it under `allow`",
        .check = GpuTakesOperators,
        .options = {kOpsAllowedOnCpu},
    },
};

}  // namespace

RuleTable TfliteGpuRules() { return kTfliteGpuRules; }

}  // namespace modellint
