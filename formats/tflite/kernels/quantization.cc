#include "formats/tflite/kernels/quantization.h"

#include <cmath>

#include "base/text.h"

namespace modellint::kernels {
namespace {

std::string ScaleText(const Operand& operand) {
  if (operand.scale_count() == 0) return "no scale";
  if (operand.scale_count() > 1) return Counted(static_cast<int64_t>(operand.scale_count()), "scale");
  return fmt::format("the scale {} and zero point {}", operand.scale(), operand.zero_point());
}

void NeedsScaleForEachChannel(Call& op, const Factors& factors) {
  const Operand& weights = op.In(factors.weights);
  if (op.In(factors.input).type == kUint8 || !(kInt8 | kInt4).Has(weights.type)) {
    return op.Refuse(Defect::kQuantization, "takes a scale for each channel only with signed integers, but {} has {}",
                     weights.Name(), ScaleText(weights));
  }
  const int64_t channels = op.Size(factors.weights, factors.channel_axis);
  if (!weights.dims || static_cast<int64_t>(weights.scale_count()) == channels) return;
  op.Refuse(Defect::kQuantization, "has {}, but {} has {}", Counted(channels, "output channel"), weights.Name(),
            ScaleText(weights));
}

}  // namespace

bool NeedsScale(Call& op, const Operand& operand) {
  if (operand.is_quantized()) return true;
  op.Refuse(Defect::kQuantization, "needs a scale and zero point for {}, which has none", operand.Name());
  return false;
}

void NeedsZeroPoint(Call& op, const Operand& operand, int64_t zero_point) {
  if (operand.zero_point() == zero_point) return;
  op.PlainRefuses(Defect::kQuantization, "needs the zero point {} for {}, which has {}", zero_point, operand.Name(),
                  ScaleText(operand));
}

void NeedsFixedScale(Call& op, int steps, float tolerance) {
  const float wanted = 1.0F / static_cast<float>(steps);
  if (std::abs(op.Out().scale() - wanted) <= tolerance * wanted) return;
  op.PlainRefuses(Defect::kQuantization, "needs the scale 1/{} ({}) for its output {}, which has {}", steps, wanted,
                  op.Out().Name(), ScaleText(op.Out()));
}

void NeedsSameScale(Call& op, const Operand& a, const Operand& b) {
  if (&a == &b || (a.scale() == b.scale() && a.zero_point() == b.zero_point())) return;
  op.PlainRefuses(Defect::kQuantization, "cannot rescale, but {} has {}, and {} has {}", a.Name(), ScaleText(a),
                  b.Name(), ScaleText(b));
}

void NeedsActivationRange(Call& op) {
  // By activation: none, RELU, RELU_N1_TO_1, RELU6.
  constexpr float kLargestBounds[] = {0, 0, 1, 6};
  const int32_t activation = op.options().activation;
  if (activation < 1 || activation >= std::ssize(kLargestBounds)) return;
  const float scale = op.Out().scale();
  if (scale != 0 && std::abs(kLargestBounds[activation] / scale) <= static_cast<float>(INT32_MAX)) return;
  op.PlainRefuses(Defect::kQuantization, "cannot apply its activation to {}, which has {}", op.Out().Name(),
                  ScaleText(op.Out()));
}

void NeedsMultiplier(Call& op, double multiplier, double limit) {
  if (multiplier > 0 && multiplier < limit) return;
  op.PlainRefuses(Defect::kQuantization, "cannot rescale to {}, which has {}, from {} with {} and {} with {}",
                  op.Out().Name(), ScaleText(op.Out()), op.In(0).Name(), ScaleText(op.In(0)), op.In(1).Name(),
                  ScaleText(op.In(1)));
}

std::optional<int> PowerOfTwo(float scale) {
  if (!std::isfinite(scale) || scale <= 0) return std::nullopt;
  const float exponent = std::log2(scale);
  if (std::abs(exponent - std::round(exponent)) >= 1e-3F) return std::nullopt;
  return static_cast<int>(std::round(exponent));
}

void NeedsQuantizedProduct(Call& op, const Factors& factors, bool checks_bias) {
  const Operand& input = op.In(factors.input);
  const Operand& weights = op.In(factors.weights);
  if (!NeedsScale(op, input) || !NeedsScale(op, weights)) return;
  NeedsActivationRange(op);
  if (weights.scale_count() > 1) return NeedsScaleForEachChannel(op, factors);
  if (!checks_bias) return;
  const double product = double{input.scale()} * double{weights.scale()};
  const Operand& bias = op.In(factors.bias);
  const double error = std::abs(product - double{bias.scale()});
  const double step = op.Out().scale();
  // In steps of the output.
  constexpr double kLargestBiasError = 0.02;
  if (bias.tensor != nullptr && (step == 0 || !std::islessequal(error / step, kLargestBiasError))) {
    op.PlainRefuses(Defect::kQuantization,
                    "needs the scale {:.6g} for its bias {}, to within 2% of the output's scale {}, but it has {}",
                    product, bias.Name(), op.Out().scale(), ScaleText(bias));
  } else if (!std::isgreaterequal(product, 0.0)) {
    op.PlainRefuses(Defect::kQuantization, "needs positive scales for {} and {}", input.Name(), weights.Name());
  }
}

void NeedsBiasOption(Call& op, size_t bias) {
  const Type wanted = TypeWithCode(op.options().bias_type);
  if (!op.options().present) return op.Refuse(Defect::kOption, "lacks its options, which it needs for int16");
  if (wanted == kFloat32 || (kIndices.Has(wanted) && (!op.Has(bias) || op.In(bias).type == wanted))) return;
  op.Refuse(Defect::kOption, "has the quantized_bias_type {}, which must be int32 or int64, and the type of its bias",
            TypeText(wanted));
}

}  // namespace modellint::kernels
