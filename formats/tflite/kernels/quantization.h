#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "formats/tflite/kernels/call.h"

// What many kernels demand of scales and zero points. XNNPACK overlooks all of it.
namespace modellint::kernels {

bool NeedsScale(Call& op, const Operand& operand);
void NeedsZeroPoint(Call& op, const Operand& operand, int64_t zero_point);
// The output's scale is one over `steps`, give or take the share `tolerance`.
void NeedsFixedScale(Call& op, int steps, float tolerance = 0);
void NeedsSameScale(Call& op, const Operand& a, const Operand& b);
// The bounds of the fused activation can be written in the output's scale.
void NeedsActivationRange(Call& op);
// The kernel ends the process unless the factor by which it rescales lies between 0 and `limit`.
void NeedsMultiplier(Call& op, double multiplier, double limit);

// The exponent, if the scale is close to a power of two.
std::optional<int> PowerOfTwo(float scale);

// The positions of a product's inputs.
struct Factors {
  size_t input;
  size_t weights;
  size_t bias;
  int64_t channel_axis = 0;  // Of the weights.
};

// Of a product of a quantized input and weights. `checks_bias` is for kernels that look at the bias's scale when the
// weights have a single one.
void NeedsQuantizedProduct(Call& op, const Factors& factors, bool checks_bias);
// Of a product of int16: the option `quantized_bias_type` fits the bias.
void NeedsBiasOption(Call& op, size_t bias);

}  // namespace modellint::kernels
