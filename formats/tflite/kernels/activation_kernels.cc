// Operators that map each element, or each row, of one tensor.
#include <algorithm>
#include <cmath>

#include "formats/tflite/kernels/kernel_table.h"
#include "formats/tflite/kernels/quantization.h"
#include "formats/tflite/tflite_names.h"

namespace modellint::kernels {
namespace {

constexpr int kSteps16 = 32768;
constexpr Types kCastable = kNumbers | kUint32 | kUint16 | kFloat16 | kBfloat16 | kFloat64 | kBool | kComplex64;

void HardSwish(Call& op) {
  // It works in steps of 1/128 of the input's scale, and can only shift to the right.
  const float factor = op.In(0).scale() / 128;
  if (kBytes.Has(op.In(0).type) && op.Out().scale() != 0 && std::abs(factor) >= std::abs(op.Out().scale())) {
    op.Refuse(Defect::kQuantization, "cannot rescale by 128 or more, as it would from the scale {} of {} to {} of {}",
              op.In(0).scale(), op.In(0).Name(), op.Out().scale(), op.Out().Name());
  }
  SameShape(op);
}

void Tanh(Call& op) {
  if (op.In(0).type == kInt16 && PowerOfTwo(op.Out().scale()) != -15) NeedsFixedScale(op, kSteps16);
  SameShape(op);
}

void Logistic(Call& op) {
  if (kQuantized.Has(op.In(0).type)) NeedsFixedScale(op, op.In(0).type == kInt16 ? kSteps16 : 256);
  SameShape(op);
}

void Softmax(Call& op) {
  const Type type = op.In(0).type;
  if (type != kFloat32 && op.Out().type == type && type != kUint8) {
    NeedsFixedScale(op, type == kInt16 ? kSteps16 : 256, 0.001F);
    NeedsZeroPoint(op, op.Out(), type == kInt16 ? 0 : INT8_MIN);
  }
  if (type == kInt16) NeedsZeroPoint(op, op.In(0), 0);
  op.NeedsRank(0, 1, type == kInt16 ? 4 : kAnyRank);
  SameShape(op);
  op.Running();
  if (kBytes.Has(type)) {
    op.NeedsType(op.Out(), type | kInt16);
  } else if (op.Out().type != type) {
    op.Doubt(Defect::kType, "treats {} as {}, but it is {}", op.Out().Name(), TypeText(type), TypeText(op.Out().type));
  }
}

void LogSoftmax(Call& op) {
  if (kBytes.Has(op.In(0).type)) {
    NeedsFixedScale(op, 16);
    NeedsZeroPoint(op, op.Out(), op.In(0).type == kInt8 ? INT8_MAX : UINT8_MAX);
  }
  SameShape(op);
}

void L2Normalization(Call& op) {
  if (kBytes.Has(op.In(0).type)) {
    NeedsFixedScale(op, 128);
    NeedsZeroPoint(op, op.Out(), op.In(0).type == kInt8 ? 0 : 128);
  }
  if (op.options().activation != 0) op.Refuse(Defect::kOption, "cannot have a fused activation");
  op.NeedsRank(0, 0, 4);
  SameShape(op);
}

void LocalResponse(Call& op) {
  op.NeedsRank(0, 4);
  if (op.options().count < 0) op.Refuse(Defect::kOption, "has the negative radius {}", op.options().count);
  SameShape(op);
}

void Prelu(Call& op) {
  std::string misfit;
  if (op.shaped() && shapes::BroadcastDims(op.DimsOf(0), op.DimsOf(1), misfit).value_or(op.DimsOf(0)) != op.DimsOf(0)) {
    op.PlainRefuses(Defect::kShape, "has the slopes {}, which would enlarge {}", op.Shown(1), op.Shown(0));
  }
  Broadcast(op);
}

// ABS also takes int16 without a scale.
void WithLookupTable(Call& op) {
  if (op.In(0).type == kInt8 || (op.In(0).type == kInt16 && op.In(0).is_quantized())) {
    if (NeedsScale(op, op.In(0))) NeedsScale(op, op.Out());
  }
  SameShape(op);
}

void FakeQuant(Call& op) {
  if (op.options().narrow_range) op.Refuse(Defect::kOption, "cannot use narrow_range");
  SameShape(op);
}

void Quantize(Call& op) {
  NeedsScale(op, op.Out());
  const Type type = op.In(0).type;
  Types results = kBytes;
  if (type == kFloat32) results = kQuantized;
  if (type == kInt16) results = kInt8 | kInt16 | kInt32;
  if (type == kInt32) results = kInt8 | kInt16;
  if (!op.micro()) op.NeedsType(op.Out(), results);
  if (type == kInt16 && op.Out().type == kInt16) {
    NeedsZeroPoint(op, op.In(0), 0);
    NeedsZeroPoint(op, op.Out(), 0);
  }
  SameShape(op);
}

void Cast(Call& op) {
  for (const int32_t code : {op.options().input_type, op.options().output_type}) {
    if (FindTfliteType(code) == nullptr) op.Refuse(Defect::kOption, "names the unknown type {}", code);
  }
  SameShape(op);
  if (op.Out().type != kBool) op.SetValues(0, op.Integers(0));
  op.Running();
  op.NeedsType(op.Out(), op.In(0).type == kInt4 ? Types(kFloat32) : kCastable);
}

void Bitcast(Call& op) {
  const int64_t from = BytesOf(op.In(0).type);
  const int64_t to = BytesOf(op.Out().type);
  if (from == 0 || to == 0) {
    return op.Refuse(Defect::kType, "cannot read {} as {}", TypeText(op.In(0).type), TypeText(op.Out().type));
  }
  if (!op.shaped()) return;
  Dims dims = op.DimsOf(0);
  if (from > to) dims.push_back(from / to);
  if (from < to) {
    if (op.Size(0, -1) != to / from) {
      return op.Refuse(Defect::kShape, "needs a last dimension of {} to read {} as {}", to / from, op.Shown(0),
                       TypeText(op.Out().type));
    }
    dims.pop_back();
  }
  op.Set(0, dims);
}

void ComplexPart(Call& op) {
  op.NeedsType(op.Out(), op.In(0).type == kComplex64 ? kFloat32 : kFloat64);
  SameShape(op);
}

void Bucketize(Call& op) {
  const std::optional<std::vector<float>>& boundaries = op.options().boundaries;
  if (op.options().present && !boundaries) op.Refuse(Defect::kOption, "lacks its boundaries");
  if (boundaries && !std::ranges::is_sorted(*boundaries))
    op.Refuse(Defect::kOption, "has boundaries that are not sorted");
  SameShape(op);
}

void Densify(Call& op) {
  if (!op.In(0).is_constant() || !op.In(0).tensor->sparse) {
    op.Refuse(Defect::kType, "needs a sparse constant, which {} is not", op.In(0).Name());
  }
  SameShape(op);
}

constexpr Types kFloatOrBytes = kFloat32 | kBytes;
constexpr Types kFloatOrSigned = kFloat32 | kInt8 | kInt16;

constexpr Kernel kActivationKernels[] = {
    {"ABS", "T", "T", kFloatOrSigned | kInt32, WithLookupTable, kSymmetric16 | kFastFloat | kEarlyTypes},
    {"BITCAST", ".", ".", kAnyType, Bitcast},
    {"BUCKETIZE", "T", "I", kFloat32 | kFloat64 | kIndices, Bucketize, kEarlyTypes},
    {"CAST", "T", ".", kCastable | kInt4, Cast},
    {"CEIL", "T", "=", kFloat32, SameShape, kFastFloat | kEarlyTypes},
    {"COMPLEX_ABS", "T", ".", kComplex64 | kComplex128, ComplexPart, kEarlyTypes},
    {"COS", "T", "T", kFloat32, SameShape, kEarlyTypes},
    {"DENSIFY", "T", "=", kFloat32 | kFloat16 | kInt8, Densify},
    {"DEQUANTIZE", "T", "F", kQuantized | kInt4 | kFloat16, SameShape, kSymmetric16 | kFast | kEarlyTypes},
    {"ELU", "T", "T", kFloat32 | kInt8, SameShape, kFast},
    {"EXP", "T", "=", kFloatOrSigned, SameShape, kSymmetric16},
    {"FAKE_QUANT", "T", "=", kAnyType, FakeQuant},
    {"FLOOR", "T", "=", kFloat32, SameShape, kFastFloat | kEarlyTypes},
    {"GELU", "T", "T", kFloatOrBytes, SameShape, kFastFloat},
    {"HARD_SWISH", "T", "T", kFloatOrBytes, HardSwish, kFastFloat},
    {"IMAG", "T", ".", kComplex64 | kComplex128, ComplexPart, kEarlyTypes},
    {"L2_NORMALIZATION", "T", "T", kFloatOrBytes, L2Normalization, kEarlyTypes},
    {"LEAKY_RELU", "T", "T", kFloat32 | kQuantized, SameShape, kSymmetric16 | kFast},
    {"LOCAL_RESPONSE_NORMALIZATION", "T", "T", kFloat32, LocalResponse, kEarlyTypes},
    {"LOG", "T", "T", kFloatOrSigned, WithLookupTable, kSymmetric16 | kEarlyTypes},
    {"LOGICAL_NOT", "T", "T", kBool, SameShape, kEarlyTypes},
    {"LOGISTIC", "T", "T", kFloat32 | kQuantized, Logistic, kSymmetric16 | kFast},
    {"LOG_SOFTMAX", "T", "T", kFloatOrBytes, LogSoftmax},
    {"NEG", "T", "=", kFloat32 | kIndices, SameShape, kFastFloat},
    {"PRELU", "TT", "=", kFloatOrBytes, Prelu, kFastFloat},
    {"QUANTIZE", "T", ".", kFloat32 | kQuantized | kInt32, Quantize, kFast | kEarlyTypes},
    {"REAL", "T", ".", kComplex64 | kComplex128, ComplexPart, kEarlyTypes},
    {"RELU", "T", "T", kFloat32 | kQuantized, SameShape, kSymmetric16 | kFastFloat},
    {"RELU6", "T", "T", kFloat32 | kQuantized, SameShape, kSymmetric16 | kFastFloat},
    {"RELU_0_TO_1", "T", "T", kFloatOrBytes, SameShape},
    {"RELU_N1_TO_1", "T", "T", kFloatOrBytes, SameShape, kFastFloat},
    {"ROUND", "T", "=", kFloat32, SameShape, kFastFloat | kEarlyTypes},
    {"RSQRT", "T", "T", kFloatOrSigned, WithLookupTable, kSymmetric16 | kFastFloat | kEarlyTypes},
    {"SIGN", "T", "T|.*", kFloat32 | kFloat64 | kInt32, SameShape},
    {"SIN", "T", "T", kFloat32, SameShape, kEarlyTypes},
    {"SOFTMAX", "T", ".", kFloat32 | kQuantized, Softmax, kFastFloat},
    {"SQRT", "T", "T", kFloat32, SameShape, kFastFloat | kEarlyTypes},
    {"SQUARE", "T", "T", kFloat32, SameShape, kFastFloat | kEarlyTypes},
    {"TANH", "T", "T", kFloat32 | kQuantized, Tanh, kSymmetric16 | kFast},
    {"ZEROS_LIKE", "T", "=", kFloat32 | kIndices, SameShape},
};

}  // namespace

KernelTable ActivationKernels() { return kActivationKernels; }

}  // namespace modellint::kernels
