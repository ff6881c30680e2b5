// The few StableHLO operators that the interpreter has kernels for, and their two TFLite forerunners.
#include <algorithm>

#include "formats/tflite/kernels/kernel_table.h"

namespace modellint::kernels {
namespace {

void ShapeLeftOpen(Call& op) { op.SizeAtRunTime(); }

void WithoutBroadcast(Call& op) {
  if (op.shaped()) op.NeedsShape(1, op.DimsOf(0));
  SameShape(op);
}

void HloPad(Call& op) {
  const auto& lists = op.options().lists;
  if (lists.size() != 3) return op.Refuse(Defect::kOption, "lacks its options");
  if (lists[0].size() != lists[1].size() || lists[0].size() != lists[2].size()) {
    op.Refuse(Defect::kOption, "has lists of paddings that differ in length");
  }
}

void WindowReduction(Call& op) { op.NeedsRank(0, 1, 6); }

void HloWindowReduction(Call& op) {
  WindowReduction(op);
  const auto& lists = op.options().lists;
  if (lists.empty() || lists[0].empty()) return op.Refuse(Defect::kOption, "lacks its window_dimensions");
  for (size_t i = 0; i < 4; ++i) {
    if (!lists[i].empty()) op.NeedsPositive("window, stride or dilation", std::ranges::min(lists[i]));
  }
}

void Dilate(Call& op) {
  const std::optional<Values> factors = op.Sizes(1);
  if (!op.NeedsRank(0, 1, 6) || !op.shaped() || !op.NeedsShape(1, {op.Rank(0)}) || !factors) return;
  Dims dims = op.DimsOf(0);
  for (size_t i = 0; i < dims.size(); ++i) dims[i] = (dims[i] - 1) * (*factors)[i] + 1;
  op.Set(0, dims);
}

void RandomBits(Call& op) {
  if (!op.options().present) op.Refuse(Defect::kOption, "lacks its options");
  op.NeedsType(op.Out(1), kIndices | kUint32 | kUint64);
  if (op.NeedsRank(0, 1) && op.NeedsShape(0, op.Out().tensor->shape)) SameShape(op);
  op.Set(1, op.Out(1).tensor->shape);
}

void Case(Call& op) { op.NeedsElements(0, 1); }

constexpr Types kHloTypes = kNumbers | kFloat16 | kFloat64 | kUint16 | kUint32 | kUint64;
constexpr Types kWindowTypes = kNumbers | kFloat64 | kBool;

constexpr Kernel kStablehloKernels[] = {
    {"DILATE", "TiT", "T", kAnyType, Dilate},
    {"REDUCE_WINDOW", "TT...", "T", kWindowTypes, WindowReduction},
    {"STABLEHLO_ADD", "TT", "t", kAnyType, WithoutBroadcast},
    {"STABLEHLO_AND", "TT", "t", kAnyType, WithoutBroadcast},
    {"STABLEHLO_CASE", "i|o*", "|.*", kAnyType, Case},
    {"STABLEHLO_COMPOSITE", "o*", "|.*", kAnyType, ShapeLeftOpen},
    {"STABLEHLO_GATHER", "Tx", "t", kHloTypes, ShapeLeftOpen},
    {"STABLEHLO_MAXIMUM", "TT", "t", kAnyType, WithoutBroadcast},
    {"STABLEHLO_MINIMUM", "TT", "t", kAnyType, WithoutBroadcast},
    {"STABLEHLO_MULTIPLY", "TT", "t", kAnyType, WithoutBroadcast},
    {"STABLEHLO_PAD", "TT|o*", "T|.*", kAnyType, HloPad},
    {"STABLEHLO_REDUCE_WINDOW", "TT", "T", kWindowTypes, HloWindowReduction},
    {"STABLEHLO_RNG_BIT_GENERATOR", "T", "T.", kUint64, RandomBits, kEarlyTypes},
    {"STABLEHLO_SCATTER", "Txt", "t", kHloTypes, SameShape},
    {"STABLEHLO_SHIFT_LEFT", "TT", "=", kInt8 | kInt16 | kInt32, SameShape},
};

}  // namespace

KernelTable StablehloKernels() { return kStablehloKernels; }

}  // namespace modellint::kernels
