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

constexpr Option<std::vector<Pattern>> kLinkedMicroOps{
    "linked", "The operators that the app adds to its `MicroMutableOpResolver`, by the names that `inspect` shows."};

std::vector<DeclaredOperator> OperatorsForMicro(const Model& model) {
  if (model.options().runtime != TargetRuntime::kTfliteMicro) return {};
  return DeclaredOperator::AllIn(model);
}

void MicroHasOperators(const Model& model, Reporter& out) {
  const auto* linked = out.Get(kLinkedMicroOps);
  if (linked != nullptr && TfliteOf(model) != nullptr && model.options().runtime != TargetRuntime::kTfliteMicro) {
    out.CannotApply("`linked` needs target.runtime: tflite-micro");
  }
  OperatorGroups groups(out);
  for (const DeclaredOperator& op : OperatorsForMicro(model)) {
    const std::string name = op.opcode().Name();
    if (MatchesAny(model.options().extra_ops, name)) continue;
    const bool app_can_supply = op.opcode().is_custom() && !name.starts_with("Flex");
    if (!app_can_supply && !MicroOffers(op.opcode())) {
      groups.Add(op, "has no kernel in TFLite Micro");
    } else if (linked != nullptr && !MatchesAny(*linked, name)) {
      groups.Add(op, "is not among those that the app links").Help("add it to the app's op resolver and to `linked`");
    }
  }
}

// Operands that give an output's size, which Micro fixes before it runs anything.
struct MicroConstantOperands {
  std::string_view op;
  size_t first;
  size_t last;
  std::string_view what;
};
constexpr MicroConstantOperands kMicroConstantOperands[] = {
    {"BROADCAST_TO", 1, 1, "shape"},
    {"EXPAND_DIMS", 1, 1, "axis"},
    {"FILL", 0, 0, "shape"},
    {"PAD", 1, 1, "paddings"},
    {"PADV2", 1, 1, "paddings"},
    {"RESIZE_BILINEAR", 1, 1, "size"},
    {"RESIZE_NEAREST_NEIGHBOR", 1, 1, "size"},
    {"SPLIT", 0, 0, "axis"},
    {"SPLIT_V", 2, 2, "axis"},
    {"STRIDED_SLICE", 1, 3, "bounds"},
    {"TRANSPOSE", 1, 1, "permutation"},
};

void CheckMicroConstants(const DeclaredOperator& op, OperatorGroups& groups) {
  const auto* row = std::ranges::find(kMicroConstantOperands, op.builtin(), &MicroConstantOperands::op);
  if (row == std::end(kMicroConstantOperands)) return;
  for (size_t i = row->first; i <= row->last; ++i) {
    // An empty list has no bytes to store.
    if (!op.Input(i) || op.Input(i).is_constant() || ElementCount(op.Input(i)->shape) == 0) continue;
    groups.Add(op, fmt::format("gets its {} at run time, but TFLite Micro needs a constant", row->what))
        .Help("convert with a fixed input shape, batch size included");
    return;
  }
}

// The integer weights of an operator that computes in float32, or none.
DeclaredTensor HybridWeightsOf(const DeclaredOperator& op) {
  WeightedOperands operands(op);
  if (op.IsOneOf({"BATCH_MATMUL", "SVDF", "UNIDIRECTIONAL_SEQUENCE_LSTM"})) {
    operands.input = op.Input(0);
    operands.weights = op.Input(op.builtin() == "UNIDIRECTIONAL_SEQUENCE_LSTM" ? 2 : 1);
  }
  const bool is_integer = operands.weights.is_8_bit() || operands.weights.dtype() == tensorflow::DT_INT4;
  return operands.input.dtype() == tensorflow::DT_FLOAT && is_integer ? operands.weights : DeclaredTensor();
}

bool ComputesInUint8(const DeclaredOperator& op) {
  if (WeightedOperands(op).input.dtype() == tensorflow::DT_UINT8) return true;
  return op.Input(0).dtype() == tensorflow::DT_UINT8 &&
         op.IsOneOf({"ADD", "AVERAGE_POOL_2D", "CONCATENATION", "HARD_SWISH", "L2_NORMALIZATION", "LEAKY_RELU",
                     "LOGISTIC", "MAX_POOL_2D", "MEAN", "MUL", "PAD", "PRELU", "RELU", "RELU6", "RESIZE_BILINEAR",
                     "RESIZE_NEAREST_NEIGHBOR", "SOFTMAX", "SUB", "TANH"});
}

void MicroKernelsTakeOperands(const Model& model, Reporter& out) {
  OperatorGroups groups(out);
  for (const DeclaredOperator& op : OperatorsForMicro(model)) {
    if (const DeclaredTensor weights = HybridWeightsOf(op)) {
      groups.Add(op, fmt::format("has {} weights and float32 activations, but TFLite Micro has no hybrid kernels",
                                 TfliteTypeName(weights->type)));
    } else if (ComputesInUint8(op)) {
      groups.Add(op, "computes in uint8, but TFLite Micro has only the int8 kernel");
    } else if (op.builtin() == "DEQUANTIZE" && op.Input(0).dtype() == tensorflow::DT_HALF) {
      groups.Add(op, "reads float16, which TFLite Micro does not");
    } else {
      CheckMicroConstants(op, groups);
    }
  }
}

constexpr Rule kTfliteMicroRules[] = {
    {
        .id = "tflite/micro-op",
        .summary = "TFLite Micro, or the app's build of it, lacks an operator.",
        .details = "Only with `target.runtime: tflite-micro`. A builtin or Flex operator is not among those that "
                   "`MicroMutableOpResolver` offers, or `linked` is given and does not match an operator. "
                   "`AllocateTensors` then fails on the device. Operators under `target.extra-ops` pass. There is one "
                   "finding for each kind of operator, which is the subject. Read in Micro's source, and not run.",
        .help = "build the model from operators that TFLite Micro has; a fixed input shape removes many",
        .check = MicroHasOperators,
        .options = {kLinkedMicroOps},
    },
    {
        .id = "tflite/micro-kernel",
        .summary = "TFLite Micro's kernel does not take an operator's operands.",
        .details = "Only with `target.runtime: tflite-micro`. The operator has integer weights and float32 "
                   "activations, as dynamic-range quantization gives; computes in uint8; reads float16 weights; or "
                   "gets a shape, axis or padding that is no constant. Read in the source of Micro's reference "
                   "kernels, and not run.",
        .help = "quantize the whole model to int8: convert with a representative dataset and TFLITE_BUILTINS_INT8",
        .check = MicroKernelsTakeOperands,
    },
};

}  // namespace

RuleTable TfliteMicroRules() { return kTfliteMicroRules; }

}  // namespace modellint
