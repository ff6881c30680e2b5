#include "formats/tflite/kernels/xnnpack.h"

#include <algorithm>
#include <cmath>

namespace modellint::kernels {
namespace {

bool IsProduct(const Kernel& kernel) {
  return kernel.name.ends_with("CONV_2D") || kernel.name == "TRANSPOSE_CONV" || kernel.name == "FULLY_CONNECTED";
}

bool HasUsableScales(const Operand& operand) {
  return operand.is_quantized() &&
         std::ranges::all_of(operand.tensor->scales, [](float scale) { return std::isnormal(scale) && scale > 0; });
}

bool TakesOperand(const Kernel& kernel, const Operand& operand) {
  if (operand.tensor == nullptr) return false;
  const Type type = TypeWithCode(operand.tensor->type);
  if (type == kFloat32) return kernel.Has(kFastFloat);
  return kernel.Has(kFastBytes) && kBytes.Has(type) && operand.scale_count() == 1 &&
         operand.tensor->quantized_dimension == 0;
}

bool TakesWeights(const Kernel& kernel, const Call& op, const Operand& input) {
  const Operand& weights = op.In(1);
  const Operand& bias = op.In(kernel.name == "TRANSPOSE_CONV" ? 3 : 2);
  const bool dense = kernel.name == "FULLY_CONNECTED";
  if (weights.tensor->sparse || (bias.tensor == nullptr && kernel.name.ends_with("2D"))) return false;
  if (input.type == kFloat32) {
    return weights.type == kFloat32 || (weights.is_quantized() && kernel.name != "DEPTHWISE_CONV_2D");
  }
  if (weights.type != input.type || !weights.is_quantized() || (!dense && !HasUsableScales(weights))) return false;
  if (!dense && weights.scale_count() > 1 && weights.tensor->zero_points[0] != 0) return false;
  return bias.tensor == nullptr || (HasUsableScales(bias) && bias.zero_point() == 0);
}

bool IsWithin(double numerator, double denominator, double least, double limit) {
  return denominator != 0 && numerator / denominator >= least && numerator / denominator < limit;
}

// It leaves arithmetic with scales that lie far apart to the plain kernels.
bool TakesScales(const Kernel& kernel, const Call& op) {
  const double a = op.In(0).scale();
  const double b = op.In(1).scale();
  const double out = op.Out().scale();
  if (!kBytes.Has(op.In(0).type)) return true;
  if (kernel.name == "MUL") return IsWithin(a * b, out, 1.0 / 65536, 256);
  if (kernel.name == "ADD" || kernel.name == "SUB") {
    return IsWithin(a, out, 1.0 / 1024, 256) && IsWithin(b, out, 1.0 / 1024, 256);
  }
  if (kernel.name == "CONCATENATION" && op.In(0).type == kUint8) {
    return std::ranges::all_of(TypedOperands(kernel, op), [&](const Operand* operand) {
      return operand->scale() == out && operand->zero_point() == op.Out().zero_point();
    });
  }
  if (kernel.name == "RESHAPE") return a == out && op.In(0).zero_point() == op.Out().zero_point();
  return true;
}

bool TakesOptions(const Kernel& kernel, const Call& op) {
  const TfliteOptions& options = op.options();
  constexpr int32_t kRelu6 = 3;
  if (kernel.name == "CONCATENATION") return op.input_count() >= 2 && op.input_count() <= 5;
  if (kernel.name == "SPLIT") return op.output_count() >= 2 && op.output_count() <= 4;
  if (kernel.name == "STRIDED_SLICE") {
    const bool is_contiguous = op.Integers(3) == Values(static_cast<size_t>(op.Rank(0)), 1);
    return is_contiguous && (options.ellipsis_mask | options.new_axis_mask | options.shrink_axis_mask) == 0;
  }
  if (options.activation > kRelu6 || options.approximate) return false;
  if (kernel.name.ends_with("POOL_2D") &&
      (options.stride_h > options.filter_h || options.stride_w > options.filter_w)) {
    return false;
  }
  if (kernel.name.ends_with("CONV_2D") && (options.dilation_h <= 0 || options.dilation_w <= 0)) return false;
  if (kernel.name == "DEPTHWISE_CONV_2D" &&
      (options.depth_multiplier <= 0 || op.Size(1, 3) % options.depth_multiplier != 0)) {
    return false;
  }
  const bool has_window = kernel.name.ends_with("_2D") || kernel.name == "TRANSPOSE_CONV";
  return !has_window || (options.stride_h > 0 && options.stride_w > 0 && (options.padding & ~1) == 0);
}

void CheckParametersForXnnpack(Call& op, const Operand& operand) {
  if (!(kBytes | kInt32).Has(operand.type) || !operand.is_quantized()) return;
  const std::vector<int64_t>& zero_points = operand.tensor->zero_points;
  if (!HasUsableScales(operand)) {
    op.DefaultRefuses(Defect::kQuantization, "needs scales that are positive and not tiny for {}", operand.Name());
  } else if (zero_points.size() > 1) {
    // It lets 8 pass, which is the middle of four bits.
    const auto bad = std::ranges::find_if(
        zero_points, [&](int64_t zero) { return zero != 0 && (zero != 8 || operand.type == kInt32); });
    if (bad == zero_points.end()) return;
    op.DefaultRefuses(Defect::kQuantization, "needs the zero point 0 in every channel of {}, but channel {} has {}",
                      operand.Name(), bad - zero_points.begin(), *bad);
  } else if (const int64_t lowest = operand.type == kInt8 ? INT8_MIN : 0;
             operand.zero_point() < lowest || operand.zero_point() > lowest + UINT8_MAX) {
    op.DefaultRefuses(Defect::kQuantization, "cannot use the zero point {} of {}", operand.zero_point(),
                      operand.Name());
  }
}

void CheckProductForXnnpack(const Kernel& kernel, Call& op, const Operand& input) {
  const Operand& weights = op.In(1);
  CheckParametersForXnnpack(op, weights);
  CheckParametersForXnnpack(op, op.In(kernel.name == "TRANSPOSE_CONV" ? 3 : 2));
  if (weights.type == kInt8 && weights.zero_point() != 0) {
    op.DefaultRefuses(Defect::kQuantization, "needs the zero point 0 for {}, which has {}", weights.Name(),
                      weights.zero_point());
  }
  if (!kBytes.Has(input.type) || !weights.is_quantized()) return;
  const double product = double{input.scale()} * double{std::ranges::max(weights.tensor->scales)};
  constexpr double kLargestFactor = 256;
  if (product < kLargestFactor * op.Out().scale()) return;
  op.DefaultRefuses(Defect::kQuantization,
                    "cannot rescale by 256 or more, as it would from {:.6g} to the scale {} of {}", product,
                    op.Out().scale(), op.Out().Name());
}

}  // namespace

bool XnnpackTakes(const Kernel& kernel, const Call& op) {
  if (!kernel.Has(kFastFloat)) return false;
  const std::vector<const Operand*> typed = TypedOperands(kernel, op);
  if (!std::ranges::all_of(typed, [&](const Operand* operand) { return TakesOperand(kernel, *operand); })) return false;
  if (!TakesOperand(kernel, op.Out())) return false;
  for (size_t i = 0; i < op.input_count(); ++i) {
    const Operand& input = op.In(i);
    const bool is_fixed = !op.Has(i) || input.is_constant() || input.is_unpacked;
    if (input.dims && op.Elements(i) == 0 && IsProduct(kernel)) return false;
    if (!is_fixed && RoleOf(kernel.inputs, i) != 'T' && kernel.name != "BATCH_MATMUL") return false;
  }
  return TakesOptions(kernel, op) && TakesScales(kernel, op) &&
         (!IsProduct(kernel) || TakesWeights(kernel, op, *typed[0]));
}

void CheckForXnnpack(const Kernel& kernel, Call& op) {
  const std::vector<const Operand*> typed = TypedOperands(kernel, op);
  for (const Operand* operand : typed) {
    CheckParametersForXnnpack(op, *operand);
    if (!kernel.Has(kFastSameScale) || !kBytes.Has(operand->type)) continue;
    if (operand->scale() == typed[0]->scale() && operand->zero_point() == typed[0]->zero_point()) continue;
    op.DefaultRefuses(Defect::kQuantization,
                      "cannot rescale, but {} has the scale {} and zero point {}, and {} has {} and {}",
                      typed[0]->Name(), typed[0]->scale(), typed[0]->zero_point(), operand->Name(), operand->scale(),
                      operand->zero_point());
  }
  CheckParametersForXnnpack(op, op.Out());
  if (IsProduct(kernel)) CheckProductForXnnpack(kernel, op, *typed[0]);
}

}  // namespace modellint::kernels
