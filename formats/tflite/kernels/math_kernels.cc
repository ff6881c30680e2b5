// Arithmetic on two tensors, comparisons and reductions.
#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "formats/tflite/kernels/kernel_table.h"
#include "formats/tflite/kernels/quantization.h"
#include "formats/tflite/tflite_names.h"

namespace modellint::kernels {
namespace {

using shapes::Fold;
using shapes::FoldCompare;

void FoldElements(Call& op, Fold fold) {
  Broadcast(op);
  if (op.options().activation != 0 || !(kIndices | kBool).Has(op.In(0).type)) return;
  const std::optional<Values> a = op.Integers(0);
  const std::optional<Values> b = a ? op.Integers(1) : std::nullopt;
  if (!a || !b || a->empty() || b->empty()) return;
  if (a->size() != 1 && b->size() != 1 && op.DimsOf(0) != op.DimsOf(1)) return;
  Values values(std::max(a->size(), b->size()));
  for (size_t i = 0; i < values.size(); ++i) values[i] = fold((*a)[i % a->size()], (*b)[i % b->size()]);
  op.SetValues(0, std::move(values));
}

template <Fold kFold>
void Folded(Call& op) {
  FoldElements(op, kFold);
}

// Both inputs are brought to twice the larger scale, and gain `shift` bits on the way.
void NeedsCommonScale(Call& op, int shift, int power, double limit) {
  const double common = 2.0 * std::max(op.In(0).scale(), op.In(1).scale());
  const double step = std::ldexp(op.Out().scale(), shift);
  for (const size_t input : {0U, 1U}) NeedsMultiplier(op, common == 0 ? 0 : op.In(input).scale() / common, 1);
  const double unbounded = std::numeric_limits<double>::max();
  NeedsMultiplier(op, step == 0 ? unbounded : std::pow(common, power) / step, limit);
}

void NeedsScalesForSum(Call& op, double limit) {
  NeedsActivationRange(op);
  const auto a = PowerOfTwo(op.In(0).scale());
  const auto b = PowerOfTwo(op.In(1).scale());
  const auto out = PowerOfTwo(op.Out().scale());
  if (op.In(0).type != kInt16) return NeedsCommonScale(op, 20, 1, limit);
  if (!op.options().power_of_two_int16 || !a || !b || !out) return NeedsCommonScale(op, 15, 1, limit);
  if (std::max(*a, *b) == *out) return;
  op.Refuse(Defect::kQuantization, "has scales that are powers of two, so its output {} needs the larger input's",
            op.Out().Name());
}

void Add(Call& op) {
  if (kBytes.Has(op.In(0).type) || (op.In(0).type == kInt16 && op.In(0).is_quantized())) NeedsScalesForSum(op, 1);
  FoldElements(op, shapes::FoldAdd);
}

void Subtract(Call& op) {
  if (kQuantized.Has(op.In(0).type)) NeedsScalesForSum(op, std::numeric_limits<double>::infinity());
  FoldElements(op, shapes::FoldSubtract);
}

// The kernel goes by the output's type.
void Multiply(Call& op) {
  const Operand& out = op.Out();
  const Type type = op.In(0).type;
  const bool quantized = kBytes.Has(out.type) || (out.type == kInt16 && out.is_quantized());
  if (quantized) NeedsActivationRange(op);
  if (out.type == kComplex64 && op.options().activation != 0) {
    op.Refuse(Defect::kOption, "cannot have a fused activation for complex numbers");
  }
  FoldElements(op, shapes::FoldMultiply);
  op.Running();
  if (!op.NeedsType(out, kNumbers | kComplex64 | kUint32)) return;
  if (quantized && (type != kInt16 || out.type == kInt16)) op.NeedsSameType(op.In(0), out);
  if (!quantized && type != out.type) {
    op.Doubt(Defect::kType, "treats {} as {}, but it is {}", op.In(0).Name(), TypeText(out.type), TypeText(type));
  }
  if (!quantized || out.type != kInt16) return;
  for (const Operand* operand : {&op.In(0), &op.In(1), &out}) NeedsZeroPoint(op, *operand, 0);
}

template <Fold kFold>
void Divide(Call& op) {
  FoldElements(op, kFold);
  op.Running();
  const std::optional<Values> divisors = op.In(1).is_quantized() ? std::nullopt : op.Integers(1);
  if (divisors && std::ranges::find(*divisors, 0) != divisors->end()) {
    op.Refuse(op.In(1).is_constant() ? Defect::kOption : Defect::kShape, "divides by {}, which holds a zero",
              op.In(1).Name());
  }
}

int64_t FoldTruncatedDivide(int64_t a, int64_t b) { return b == 0 ? shapes::kAnyValue : a / b; }

void Power(Call& op) {
  Broadcast(op);
  op.Running();
  const std::optional<Values> exponents = op.Integers(1);
  if (exponents && std::ranges::any_of(*exponents, [](int64_t exponent) { return exponent < 0; })) {
    op.Refuse(Defect::kOption, "raises integers to the negative power in {}", op.In(1).Name());
  }
}

void SquaredDifference(Call& op) {
  if (op.In(0).type == kInt8) NeedsCommonScale(op, 14, 2, 1);
  Broadcast(op);
}

template <typename Compare>
void Comparison(Call& op) {
  FoldElements(op, FoldCompare<Compare>);
}

void AddMany(Call& op) {
  if (!op.shaped()) return;
  for (size_t i = 1; i < op.input_count(); ++i) op.NeedsShape(i, op.DimsOf(0));
  SameShape(op);
}

void Atan2(Call& op) {
  if (op.shaped() && op.NeedsRank(1, op.Rank(0)) && op.Elements(1) < op.Elements(0)) {
    op.Doubt(Defect::kShape, "does not broadcast {} to {}", op.Shown(1), op.Shown(0));
  }
  SameShape(op);
}

bool SelectsOneElement(Call& op) {
  if (op.HasMadeUpSize() || op.Elements(0) != 1 || op.Elements(1) != 1 || op.Elements(2) != 1 ||
      Product(op.Out().tensor->shape) != 1) {
    return false;
  }
  op.Set(0, op.Out().tensor->shape);
  return true;
}

void Select(Call& op) {
  if (!op.shaped() || SelectsOneElement(op)) return;
  op.NeedsShape(2, op.DimsOf(1));
  if (op.Rank(0) > 0 && op.DimsOf(0) != Dims{op.Size(1, 0)}) op.NeedsShape(0, op.DimsOf(1));
  op.Set(0, op.DimsOf(1));
}

void BroadcastSelect(Call& op) {
  if (!op.shaped() || SelectsOneElement(op)) return;
  std::string misfit;
  std::optional<Dims> dims = shapes::BroadcastDims(op.DimsOf(1), op.DimsOf(2), misfit);
  if (dims) dims = shapes::BroadcastDims(op.DimsOf(0), *dims, misfit);
  if (!dims) return op.Refuse(Defect::kShape, "cannot combine its inputs: {}", misfit);
  op.Set(0, *dims);
}

void Reduce(Call& op) {
  const std::optional<Values> axes = op.Sizes(1);
  if (!op.shaped()) return;
  if (op.Rank(0) == 0) return op.Set(0, {});
  if (!axes) return;
  if (axes->empty()) op.DefaultRefuses(Defect::kShape, "has no axes to reduce");
  constexpr int64_t kReduced = -2;
  Dims dims = op.DimsOf(0);
  op.Running(op.options().keep_dims);
  for (const int64_t axis : *axes) {
    if (const auto position = op.Axis(axis, op.Rank(0))) dims[*position] = op.options().keep_dims ? 1 : kReduced;
  }
  std::erase(dims, kReduced);
  op.Set(0, dims);
}

void ReduceToExtreme(Call& op) {
  Reduce(op);
  op.Running();
  if (kQuantized.Has(op.In(0).type)) NeedsSameScale(op, op.In(0), op.Out());
}

void ReduceToSum(Call& op) {
  Reduce(op);
  op.Running();
  if (op.In(0).type == kInt16) NeedsSameScale(op, op.In(0), op.Out());
}

void ReduceToProduct(Call& op) {
  Reduce(op);
  if (const std::optional<Values> values = op.Integers(0)) {
    op.SetValues(0, Values{Product(*values) < 0 ? shapes::kAnyValue : Product(*values)});
  }
  op.Running();
  if (op.In(0).is_quantized()) op.NeedsType(op.In(0), kInt8 | kInt16);
}

void ArgReduce(Call& op) {
  const Type type = TypeWithCode(op.options().output_type);
  if (!kIndices.Has(type)) {
    return op.Refuse(Defect::kOption, "has the output_type {}, which must be int32 or int64",
                     TfliteTypeName(op.options().output_type));
  }
  op.SetType(0, type);
  op.NeedsElements(1, 1);
  op.NeedsRank(0, 1, kAnyRank);
  const std::optional<int64_t> axis = op.FirstSize(1);
  if (!op.shaped() || !axis) return;
  Dims dims = op.DimsOf(0);
  if (const auto position = op.Axis(*axis, RankOf(dims))) dims.erase(dims.begin() + static_cast<ptrdiff_t>(*position));
  op.Set(0, dims);
}

void CumulativeSum(Call& op) {
  op.NeedsElements(1, 1);
  op.NeedsRank(0, 1, kAnyRank);
  SameShape(op);
  op.Running();
  if (const std::optional<Values> axis = op.Integers(1); axis && op.shaped()) op.Axis(axis->front(), op.Rank(0));
}

void RealFft(Call& op) {
  op.SetType(0, kComplex64);
  op.NeedsRank(0, 2, kAnyRank);
  op.NeedsShape(1, {2});
  const std::optional<Values> lengths = op.Sizes(1);
  if (!op.shaped() || !lengths) return;
  if (std::ranges::any_of(*lengths, [](int64_t length) { return length <= 0 || (length & (length - 1)) != 0; })) {
    return op.Refuse(Defect::kShape, "has the lengths {}, which must be powers of two", ValuesText(*lengths));
  }
  Dims dims = op.DimsOf(0);
  dims[dims.size() - 2] = lengths->front();
  dims.back() = lengths->back() / 2 + 1;
  op.Set(0, dims);
}

constexpr Types kComparable = kFloat32 | kBytes | kIndices;
constexpr Types kBitwise = kQuantized | kUint16 | kInt32 | kUint32;
constexpr Types kSigned = kFloat32 | kInt8 | kInt16 | kInt32;

constexpr Kernel kMathKernels[] = {
    {"ADD", "TT", "=", kNumbers, Add, kSymmetric16 | kFast},
    {"ADD_N", "TT*", "=", kFloat32 | kInt32, AddMany},
    {"ARG_MAX", "Tx", ".", kFloat32 | kBytes | kInt32 | kBool, ArgReduce, kEarlyTypes},
    {"ARG_MIN", "Tx", ".", kFloat32 | kBytes | kInt32 | kBool, ArgReduce, kEarlyTypes},
    {"ATAN2", "TT", "T", kFloat32 | kFloat64, Atan2, kEarlyTypes},
    {"BITWISE_XOR", "TT", "=", kBitwise, Broadcast},
    {"CUMSUM", "Ti", "t", kFloat32 | kIndices, CumulativeSum, kEarlyTypes},
    {"DIV", "TT", "=", kFloat32 | kInt32 | kUint8, Divide<FoldTruncatedDivide>, kFastFloat},
    {"EQUAL", "TT", "B", kComparable | kInt16 | kBool | kString, Comparison<std::equal_to<>>},
    {"FLOOR_DIV", "TT", "=", kSigned, Divide<shapes::FoldDivide>, kEarlyTypes},
    {"FLOOR_MOD", "TT", "=", kSigned | kInt64, Divide<shapes::FoldModulo>, kEarlyTypes},
    {"GREATER", "TT", "B", kComparable, Comparison<std::greater<>>},
    {"GREATER_EQUAL", "TT", "B", kComparable | kInt16, Comparison<std::greater_equal<>>},
    {"LESS", "TT", "B", kComparable | kInt16, Comparison<std::less<>>},
    {"LESS_EQUAL", "TT", "B", kComparable, Comparison<std::less_equal<>>},
    {"LOGICAL_AND", "TT", "=", kBool, Comparison<std::logical_and<>>, kEarlyTypes},
    {"LOGICAL_OR", "TT", "=", kBool, Comparison<std::logical_or<>>, kEarlyTypes},
    {"MAXIMUM", "TT", "=", kNumbers, Folded<shapes::FoldMax>, kFastFloat},
    {"MEAN", "Ti", "t", kNumbers, Reduce, kSymmetric16 | kFast | kEarlyTypes},
    {"MINIMUM", "TT", "=", kNumbers, Folded<shapes::FoldMin>, kFastFloat},
    {"MUL", "TT", ".", kAnyType, Multiply, kFast},
    {"NOT_EQUAL", "TT", "B", kComparable | kBool | kString, Comparison<std::not_equal_to<>>},
    {"POW", "TT", "=", kFloat32 | kInt32, Power, kEarlyTypes},
    {"REDUCE_ALL", "Ti", "t", kBool, Reduce, kEarlyTypes},
    {"REDUCE_ANY", "Ti", "t", kBool, Reduce, kEarlyTypes},
    {"REDUCE_MAX", "Ti", "t", kNumbers | kBool, ReduceToExtreme, kSymmetric16 | kEarlyTypes},
    {"REDUCE_MIN", "Ti", "t", kNumbers | kBool, ReduceToExtreme, kSymmetric16 | kEarlyTypes},
    {"REDUCE_PROD", "Ti", "t", kNumbers | kBool, ReduceToProduct, kSymmetric16 | kEarlyTypes},
    {"RFFT2D", "Ti", ".", kFloat32, RealFft, kEarlyTypes},
    {"RIGHT_SHIFT", "TT", "=", kBitwise, Broadcast},
    {"SELECT", "bTT", "=", kNumbers | kBool | kUint32, Select},
    {"SELECT_V2", "bTT", "=", kNumbers | kBool | kUint32, BroadcastSelect},
    {"SQUARED_DIFFERENCE", "TT", "=", kFloat32 | kInt32 | kInt8, SquaredDifference, kFastFloat},
    {"SUB", "TT", "=", kNumbers, Subtract, kSymmetric16 | kFast},
    {"SUM", "Ti", "t", kNumbers | kBool, ReduceToSum, kSymmetric16 | kFast | kEarlyTypes},
};

}  // namespace

KernelTable MathKernels() { return kMathKernels; }

}  // namespace modellint::kernels
