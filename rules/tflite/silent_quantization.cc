#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/byte_reader.h"
#include "base/file_window.h"
#include "base/text.h"
#include "engine/rule.h"
#include "formats/tflite/kernels/verdict.h"
#include "formats/tflite/runtimes/operator_view.h"
#include "formats/tflite/runtimes/stored_values.h"

namespace modellint {
namespace {

// Below it an 8-bit tensor spans less than 0.00003.
constexpr float kLeastActivationScale = 1e-7F;

bool ScalesDiffer(double one, double other, double tolerance) {
  return std::abs(one - other) > tolerance * std::max(one, other);
}

bool HasOneSoundScale(const DeclaredTensor& tensor) { return tensor.has_sound_scales() && tensor->scales.size() == 1; }

bool IsNarrowInteger(const DeclaredTensor& tensor) {
  return tensor.is_8_bit() || tensor.dtype() == tensorflow::DT_INT16;
}

bool HasCollapsedRange(const DeclaredTensor& tensor) {
  return tensor.is_8_bit() && !tensor.is_constant() && HasOneSoundScale(tensor) &&
         tensor->scales.front() < kLeastActivationScale;
}

// The bias of an operator that computes in integers, or none.
DeclaredTensor IntegerBiasOf(const WeightedOperands& operands) {
  // A collapsed input is the cause of whatever is wrong with the bias.
  if (HasCollapsedRange(operands.input)) return {};
  const DataType type = operands.bias.dtype();
  const bool is_integer = type == tensorflow::DT_INT32 || type == tensorflow::DT_INT64;
  return is_integer && HasOneSoundScale(operands.input) ? operands.bias : DeclaredTensor();
}

// Those whose quantization the interpreter accepts in silence.
std::vector<DeclaredOperator> AcceptedOperators(const Model& model) {
  const auto& refused = model.Derived<TfliteVerdict>().misquantized;
  std::vector<DeclaredOperator> accepted;
  for (const DeclaredOperator& op : DeclaredOperator::AllIn(model)) {
    if (!refused.contains({op.subgraph, op.index})) accepted.push_back(op);
  }
  return accepted;
}

template <auto Function>
void EachAccepted(const Model& model, Reporter& out) {
  for (const DeclaredOperator& op : AcceptedOperators(model)) Function(op, out);
}

void BiasScaleIsProduct(const DeclaredOperator& op, Reporter& out) {
  constexpr double kTolerance = 0.01;
  const WeightedOperands operands(op);
  const DeclaredTensor bias = IntegerBiasOf(operands);
  if (!bias.has_sound_scales() || !operands.weights.has_sound_scales()) return;
  const std::vector<float>& weights = operands.weights->scales;
  const size_t channels = std::max(weights.size(), bias->scales.size());
  if (std::min(weights.size(), bias->scales.size()) != 1 && weights.size() != bias->scales.size()) return;
  for (size_t i = 0; i < channels; ++i) {
    const float weight = weights[i % weights.size()];
    const float actual = bias->scales[i % bias->scales.size()];
    const float product = operands.input->scales.front() * weight;
    // Under the least normal number a float32 has too few digits to compare.
    if (!std::isnormal(product) || !ScalesDiffer(actual, product, kTolerance)) continue;
    out.Add(bias.place().Field("quantization"), bias->name,
            "the bias of {} has the scale {:g}{}, but the kernel uses {:g}: the input's {:g} times the weights' {:g}",
            op.Describe(), actual, channels > 1 ? fmt::format(" in channel {}", i) : "", product,
            operands.input->scales.front(), weight);
    return;
  }
}

void MovedValuesKeepScale(const DeclaredOperator& op, Reporter& out) {
  constexpr double kTolerance = 0.001;
  const bool has_two = op.IsOneOf({"MAXIMUM", "MINIMUM"});
  if (!has_two && !op.IsOneOf({"AVERAGE_POOL_2D",
                               "BATCH_TO_SPACE_ND",
                               "BROADCAST_TO",
                               "DEPTH_TO_SPACE",
                               "EXPAND_DIMS",
                               "GATHER",
                               "GATHER_ND",
                               "MAX_POOL_2D",
                               "MIRROR_PAD",
                               "PAD",
                               "PADV2",
                               "RESHAPE",
                               "RESIZE_BILINEAR",
                               "RESIZE_NEAREST_NEIGHBOR",
                               "REVERSE_V2",
                               "SLICE",
                               "SPACE_TO_BATCH_ND",
                               "SPACE_TO_DEPTH",
                               "SPLIT",
                               "SPLIT_V",
                               "SQUEEZE",
                               "STRIDED_SLICE",
                               "TILE",
                               "TRANSPOSE",
                               "UNPACK"})) {
    return;
  }
  const size_t first = op.builtin() == "SPLIT" ? 1 : 0;
  for (size_t i = first; i <= (has_two ? 1 : first); ++i) {
    const DeclaredTensor input = op.Input(i);
    if (!HasOneSoundScale(input) || !IsNarrowInteger(input)) continue;
    for (size_t o = 0; o < op.def().outputs.size(); ++o) {
      const DeclaredTensor output = op.Output(o);
      if (output.dtype() != input.dtype() || !HasOneSoundScale(output)) continue;
      if (!ScalesDiffer(input->scales[0], output->scales[0], kTolerance) && input->zero_points == output->zero_points)
        continue;
      out.Add(op.place(), op.Subject(),
              "{} does not rescale, but its input has the scale {:g} and zero point {}, and its output {:g} and {}",
              op.Describe(), input->scales[0], input->zero_points[0], output->scales[0], output->zero_points[0]);
      return;
    }
  }
}

// The operands that stand for real numbers, if they are integers.
std::vector<DeclaredTensor> RealValuedOperands(const DeclaredOperator& op) {
  if (const WeightedOperands operands(op); operands.weights) return {operands.input, operands.weights, op.Output(0)};
  if (op.builtin().empty() || op.IsOneOf({"CAST", "BITCAST", "IF", "WHILE", "STABLEHLO_COMPOSITE"})) return {};
  std::vector<DeclaredTensor> operands = {op.Input(0), op.Output(0)};
  if (op.IsOneOf({"ADD", "SUB", "MUL"})) operands.push_back(op.Input(1));
  // A gather's indices are its second input, but a lookup's are its first.
  if (op.IsOneOf({"EMBEDDING_LOOKUP", "SPLIT", "SELECT", "SELECT_V2", "FILL"})) operands.front() = op.Input(1);
  const auto has_scale = [](const DeclaredTensor& tensor) {
    return IsNarrowInteger(tensor) && !tensor->scales.empty();
  };
  if (!op.IsOneOf({"QUANTIZE", "DEQUANTIZE"}) && std::ranges::none_of(operands, has_scale)) operands.clear();
  return operands;
}

void QuantizedTensorsHaveScales(const Model& model, Reporter& out) {
  std::set<std::pair<size_t, size_t>> seen;
  for (const DeclaredOperator& op : AcceptedOperators(model)) {
    const std::vector<int32_t>& inputs = op.model.subgraphs[op.subgraph].inputs;
    for (const DeclaredTensor& tensor : RealValuedOperands(op)) {
      if (!IsNarrowInteger(tensor) || !tensor->scales.empty() || tensor->quantization_details != 0) continue;
      if (!seen.emplace(tensor.subgraph, tensor.index).second) continue;
      const bool is_input = std::ranges::count(inputs, static_cast<int32_t>(tensor.index)) > 0;
      out.Add(tensor.place().Field("quantization"), tensor->name, "{} is {} without a scale, so {}", tensor.Describe(),
              TfliteTypeName(tensor->type),
              is_input ? "the caller cannot quantize it" : "its values mean nothing to " + op.Describe());
    }
  }
}

void RangesAreOpen(const TfliteModel& model, Reporter& out) {
  const auto message = [](size_t count, const std::string& names) {
    return fmt::format("{} tensors have a scale below {:g}, and so almost no range: {}", count, kLeastActivationScale,
                       names);
  };
  const auto cause = std::make_shared<const SharedCause>(SharedCause{.message = message, .least = 3});
  const auto check = [&](const DeclaredTensor& tensor) {
    if (!HasCollapsedRange(tensor)) return;
    out.Add(tensor.place().Field("quantization"), tensor->name,
            "{} has the scale {:g}, so its 256 values span only {:.2g}", tensor.Describe(), tensor->scales[0],
            tensor->scales[0] * UINT8_MAX)
        .Because(cause);
  };
  for (const int32_t input : model.subgraphs.front().inputs) {
    if (input >= 0) check({&model, 0, static_cast<size_t>(input)});
  }
  for (const DeclaredOperator& op : DeclaredOperator::AllOf(model)) {
    // Where it comes from a tensor that has collapsed already, that one is the cause.
    if (!op.builtin().empty() && !HasCollapsedRange(op.Input(0))) check(op.Output(0));
  }
}

void BiasesAreNotSaturated(const Model& model, Reporter& out) {
  std::set<uint64_t> seen;
  for (const DeclaredOperator& op : DeclaredOperator::AllIn(model)) {
    const DeclaredTensor bias = IntegerBiasOf(WeightedOperands(op));
    if (bias.dtype() != tensorflow::DT_INT32 || op.model.IsCompressed()) continue;
    const TensorContent content = StoredContentOf(bias);
    if (content.size == 0 || !seen.insert(content.offset).second) continue;
    int64_t saturated = 0;
    FileWindow window(*content.file, content.offset + content.size);
    window.ForEachPart(content.offset, content.size, [&](std::string_view part) {
      ByteReader values(part);
      while (const auto bits = values.Fixed<uint32_t>()) {
        if (std::abs(int64_t{static_cast<int32_t>(*bits)}) >= INT32_MAX) ++saturated;
      }
    });
    if (saturated == 0) continue;
    out.Add(bias.place(), bias->name, "the bias of {} is at the limit of int32 in {} of {}", op.Describe(), saturated,
            Counted(static_cast<int64_t>(content.size / sizeof(int32_t)), "channel"));
  }
}

constexpr Rule kTfliteSilentRules[] = {
    {
        .id = "tflite/missing-scale",
        .severity = Severity::kWarning,
        .summary = "An integer tensor of a quantized operator has no scale.",
        .details = "An operator's input, weights or output are int8, uint8 or int16 without quantization parameters, "
                   "while another operand has them, or the operator is a convolution, a dense layer or a conversion. "
                   "Where no kernel objects, the interpreter takes the scale as 0, and an app that quantizes its input "
                   "by it divides by zero. Plain integers, as before a `CAST`, pass.",
        .help = "convert again; a tool that rewrote the file may have dropped the parameters",
        .check = QuantizedTensorsHaveScales,
    },
    {
        .id = "tflite/collapsed-range",
        .severity = Severity::kWarning,
        .summary = "An 8-bit activation has almost no range.",
        .details = "Its scale is below 1e-7. The converter writes that for a tensor that was always 0 on the "
                   "representative data. The interpreter runs the model, and clips every other value to about 0.",
        .help = "convert with representative data that looks like real inputs, and is preprocessed as they are",
        .check = Each<RangesAreOpen>,
    },
    {
        .id = "tflite/bias-scale",
        .severity = Severity::kWarning,
        .summary = "A bias's scale is not the input's scale times that of the weights.",
        .details =
            "In a quantized convolution or dense layer, the two differ by more than 1% in some channel. The "
            "kernels add the bias as if it had the product for its scale, and those with a scale for each "
            "channel do not check it. So this is the one sign that the scale of an input or of weights is wrong.",
        .help = "convert again; if a tool changed one of the three scales, it must requantize the bias too",
        .check = EachAccepted<BiasScaleIsProduct>,
    },
    {
        .id = "tflite/saturated-bias",
        .severity = Severity::kWarning,
        .summary = "A quantized bias did not fit into int32.",
        .details = "A value of the bias of a convolution or dense layer is the largest or least int32, where the "
                   "converter clips it. The channel's results are wrong, and its sum can overflow.",
        .help = "look for a channel whose weights are almost 0, or an input whose range has collapsed",
        .check = BiasesAreNotSaturated,
    },
    {
        .id = "tflite/scale-changed",
        .severity = Severity::kWarning,
        .summary = "An operator that only moves values has another scale on its output than on its input.",
        .details =
            "Reshaping, slicing, padding, pooling, resizing and the like copy or average the stored integers. If "
            "the scales differ by more than 0.1%, or the zero points at all, the real values change in silence. "
            "The default delegate refuses some of these operators.",
        .help = "convert again, or put a QUANTIZE where the scale has to change",
        .check = EachAccepted<MovedValuesKeepScale>,
    },
};

}  // namespace

RuleTable TfliteSilentRules() { return kTfliteSilentRules; }

}  // namespace modellint
