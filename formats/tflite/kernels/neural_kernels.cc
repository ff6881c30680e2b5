// Convolutions, pools, products of matrices, and operators on images.
#include <algorithm>
#include <functional>

#include "formats/tflite/kernels/kernel_table.h"
#include "formats/tflite/kernels/quantization.h"
#include "formats/tflite/tflite_names.h"

namespace modellint::kernels {
namespace {

struct Window {
  int64_t extent;
  int64_t stride;
  int64_t dilation = 1;
};

// As the kernels count them, for any options: they check few, and a stride of 0 or an unknown padding gives none.
int64_t WindowPositions(const Call& op, int64_t size, const Window& window) {
  if (window.stride == 0 || (op.options().padding & ~1) != 0) return 0;
  const int64_t reach = op.options().padding == 0 ? 1 : (window.extent - 1) * window.dilation + 1;
  return (size + window.stride - reach) / window.stride;
}

// The input has the batch first, then a dimension for each window.
void SetWindowed(Call& op, std::initializer_list<Window> windows, int64_t channels) {
  Dims dims = {op.Size(0, 0)};
  for (const Window& window : windows) {
    const int64_t size = op.Size(0, RankOf(dims));
    dims.push_back(WindowPositions(op, size, window));
    if (window.stride <= 0 || window.dilation <= 0 || (op.options().padding & ~1) != 0) {
      op.Doubt(Defect::kOption, "has the stride {}, dilation {} and padding {}, which give no usable result",
               window.stride, window.dilation, op.options().padding);
    } else if (dims.back() < 0 && op.delegated()) {
      op.PlainRefuses(Defect::kShape, "has a window of {} with the dilation {}, which does not fit {}", window.extent,
                      window.dilation, op.Shown(0));
      dims.back() = 1;
    } else if (dims.back() <= 0 && size > 0) {
      op.Doubt(Defect::kShape, "has a window of {}, which does not fit {}", window.extent, op.Shown(0));
    }
  }
  dims.push_back(channels);
  op.Set(0, dims);
}

void NeedsKnownBiasType(Call& op) {
  if (FindTfliteType(op.options().bias_type) != nullptr) return;
  op.Refuse(Defect::kOption, "has the unknown quantized_bias_type {}", op.options().bias_type);
}

void NeedsBias(Call& op, const Factors& factors, Types for_int16) {
  if (!op.Has(factors.bias)) return;
  const Type type = op.In(factors.input).type;
  const Operand& bias = op.In(factors.bias);
  Types wanted = type == kInt16 ? for_int16 : Types(kInt32);
  if (type == kFloat32) wanted = kFloat32;
  op.NeedsType(bias, wanted);
  if (type != kFloat32) NeedsZeroPoint(op, bias, 0);
  if (!op.In(factors.weights).dims || !bias.dims) return;
  const int64_t channels = op.Size(factors.weights, factors.channel_axis);
  if (op.Elements(factors.bias) == channels) return;
  op.PlainRefuses(Defect::kShape, "has {} output channels by its weights {}, but the bias {}", channels,
                  op.Shown(factors.weights), op.Shown(factors.bias));
}

void DoubtWeightsOutside(Call& op, Type input, Types types) {
  if (types.Has(op.In(1).type)) return;
  op.Doubt(Defect::kType, "needs {} weights for {}, but {} is {}", types.ToString(), TypeText(input), op.In(1).Name(),
           TypeText(op.In(1).type));
}

void Convolution(Call& op) {
  const Factors factors{0, 1, 2};
  const Type type = op.In(0).type;
  if (!op.micro() && op.NeedsCounts(3, 3, 1, 1)) op.NeedsInput(2);
  NeedsKnownBiasType(op);
  if (!op.NeedsRank(0, 4) || !op.NeedsRank(1, 4)) return;
  NeedsBias(op, factors, kIndices);
  if (type == kInt16) NeedsBiasOption(op, 2);
  if (type != kFloat32) NeedsQuantizedProduct(op, factors, type == kUint8);
  if ((kInt8 | kInt16).Has(type) && std::ranges::any_of(op.In(1).tensor->zero_points, std::identity())) {
    op.Refuse(Defect::kQuantization, "needs the zero point 0 for its weights {}", op.In(1).Name());
  }
  Types weights = type == kUint8 ? Types(kUint8) : kInt8 | kInt4;
  if (type == kFloat32) weights = weights | kFloat32 | kUint8;
  DoubtWeightsOutside(op, type, weights);
  if (!op.shaped()) return;
  if (op.Size(1, 3) == 0 || op.Size(0, 3) % op.Size(1, 3) != 0) {
    op.PlainRefuses(Defect::kShape, "cannot apply the weights {} to the {} channels of {}", op.Shown(1), op.Size(0, 3),
                    op.Shown(0));
  }
  const TfliteOptions& options = op.options();
  SetWindowed(
      op,
      {{op.Size(1, 1), options.stride_h, options.dilation_h}, {op.Size(1, 2), options.stride_w, options.dilation_w}},
      op.Size(1, 0));
}

void DepthwiseConvolution(Call& op) {
  const Factors factors{0, 1, 2, 3};
  const Type type = op.In(0).type;
  const TfliteOptions& options = op.options();
  if (!op.micro() && op.input_count() == 3) op.NeedsInput(2);
  if (!op.NeedsRank(0, 4) || !op.NeedsRank(1, 4) || !op.NeedsRank(2, 1)) return;
  op.NeedsPositive("dilation", std::min(options.dilation_h, options.dilation_w));
  if (type != kInt16) op.NeedsType(op.In(1), type == kFloat32 ? kFloat32 | kInt8 : type | kInt4);
  NeedsBias(op, factors, op.micro() ? kIndices : Types(kInt64));
  if (type != kFloat32) NeedsQuantizedProduct(op, factors, type == kUint8);
  if (type == kFloat32 && op.In(1).type == kInt8) NeedsScale(op, op.In(1));
  if (!op.shaped()) return;
  if (op.Size(1, 0) != 1) op.PlainRefuses(Defect::kShape, "needs a first dimension of 1 for {}", op.Shown(1));
  SetWindowed(
      op,
      {{op.Size(1, 1), options.stride_h, options.dilation_h}, {op.Size(1, 2), options.stride_w, options.dilation_w}},
      op.Size(1, 3));
  op.Running();
  if (type == kInt8) op.NeedsPositive("stride", std::min(std::abs(options.stride_h), std::abs(options.stride_w)));
  if (op.Size(0, 3) == 0 || op.Size(1, 3) % op.Size(0, 3) != 0) {
    if (type == kInt16) return op.Doubt(Defect::kShape, "cannot apply the weights {} to {}", op.Shown(1), op.Shown(0));
    op.Refuse(Defect::kShape, "cannot apply the weights {} to {}", op.Shown(1), op.Shown(0));
  } else if (op.Size(0, 3) * options.depth_multiplier != op.Size(1, 3)) {
    op.DefaultRefuses(Defect::kOption, "has the depth_multiplier {}, but makes {} channels of {}",
                      options.depth_multiplier, op.Size(1, 3), op.Size(0, 3));
  }
}

void TransposedConvolution(Call& op) {
  const Factors factors{2, 1, 3};
  const Type type = op.In(2).type;
  NeedsKnownBiasType(op);
  if (!op.NeedsRank(0, 1) || !op.NeedsRank(1, 4) || !op.NeedsRank(2, 4)) return;
  op.NeedsElements(0, 4);
  NeedsBias(op, factors, kIndices);
  if (type == kInt16 && op.NeedsType(op.In(1), kInt8)) NeedsBiasOption(op, 3);
  if (type != kFloat32) NeedsQuantizedProduct(op, factors, type == kUint8);
  if (type == kFloat32 && op.In(1).type == kInt8) NeedsScale(op, op.In(1));
  DoubtWeightsOutside(op, type, type == kUint8 ? Types(kUint8) : type | kInt8);
  op.NeedsSameSize(2, 3, 1, 3);
  const std::optional<Values> dims = op.Sizes(0);
  if (dims) op.Set(0, *dims);
  op.Running();
  op.NeedsPositive("stride", std::min(op.options().stride_h, op.options().stride_w));
  if (!dims || !op.shaped()) return;
  if (dims->front() != op.Size(2, 0)) {
    op.PlainRefuses(Defect::kShape, "cannot turn the batch of {} into {}", op.Shown(2), ValuesText(*dims));
  } else if (dims->back() != op.Size(1, 0)) {
    op.Doubt(Defect::kShape, "cannot make {} with the weights {}", ValuesText(*dims), op.Shown(1));
  }
}

void Convolution3d(Call& op) {
  if (!op.NeedsRank(0, 5) || !op.NeedsRank(1, 5) || !op.NeedsSameSize(0, 4, 1, 3)) return;
  NeedsBias(op, {0, 1, 2, 4}, {});
  if (!op.shaped()) return;
  const TfliteOptions& options = op.options();
  SetWindowed(op,
              {{op.Size(1, 0), options.stride_d, options.dilation_d},
               {op.Size(1, 1), options.stride_h, options.dilation_h},
               {op.Size(1, 2), options.stride_w, options.dilation_w}},
              op.Size(1, 4));
}

void TransposedConvolution3d(Call& op) {
  if (!op.NeedsShape(0, {5}) || !op.NeedsRank(1, 5) || !op.NeedsRank(2, 5) || !op.NeedsSameSize(2, 4, 1, 4)) return;
  NeedsBias(op, {2, 1, 3, 3}, {});
  const std::optional<Values> dims = op.Sizes(0);
  if (!op.shaped() || !dims) return;
  const TfliteOptions& options = op.options();
  const Dims source = {
      dims->front(), WindowPositions(op, (*dims)[1], {op.Size(1, 0), options.stride_d, options.dilation_d}),
      WindowPositions(op, (*dims)[2], {op.Size(1, 1), options.stride_h, options.dilation_h}),
      WindowPositions(op, (*dims)[3], {op.Size(1, 2), options.stride_w, options.dilation_w}), op.Size(2, 4)};
  if (source != op.DimsOf(2) || op.Size(1, 3) == 0 || dims->back() % op.Size(1, 3) != 0) {
    op.Refuse(Defect::kShape, "cannot make {} of {} with the weights {}", ValuesText(*dims), op.Shown(2), op.Shown(1));
  }
  op.Set(0, *dims);
}

void Pooling(Call& op) {
  const TfliteOptions& options = op.options();
  op.NeedsRank(0, 4);
  op.NeedsPositive("stride", std::min(options.stride_h, options.stride_w));
  if (options.filter_h <= 0 || options.filter_w <= 0) {
    op.Doubt(Defect::kOption, "has a window of {} by {}", options.filter_h, options.filter_w);
  }
  if (!op.shaped()) return;
  SetWindowed(op, {{options.filter_h, options.stride_h}, {options.filter_w, options.stride_w}}, op.Size(0, 3));
}

void AveragePooling(Call& op) {
  Pooling(op);
  op.Running();
  if (op.options().padding == 0) op.NeedsPositive("window", std::min(op.options().filter_h, op.options().filter_w));
}

void CheckDenseTypes(Call& op) {
  const Type type = op.In(0).type;
  const bool quantized = (kBytes | kInt4).Has(op.In(1).type);
  if (!quantized || type == kFloat32) {
    if (!quantized) op.NeedsType(op.In(1), kFloat32 | kBytes | kInt4);
    for (const Operand* operand : {&op.In(0), &op.Out(), &op.In(2)}) op.NeedsType(*operand, kFloat32);
    return;
  }
  op.NeedsType(op.Out(), op.micro() ? kAnyType : kQuantized);
  op.NeedsType(op.In(2), kIndices);
  if (!op.ok()) return;
  NeedsQuantizedProduct(op, {0, 1, 2}, true);
  if (type == kUint8 && op.Out().type == kInt16) op.NeedsType(op.In(1), kUint8);
  if (type != kInt16 || op.Out().type != kInt16) return;
  NeedsZeroPoint(op, op.In(0), 0);
  NeedsZeroPoint(op, op.Out(), 0);
  NeedsBiasOption(op, 2);
}

void FullyConnected(Call& op) {
  const TfliteOptions& options = op.options();
  NeedsKnownBiasType(op);
  if (options.mode != 0 && options.mode != 1)
    op.Refuse(Defect::kOption, "has the unknown weights_format {}", options.mode);
  // Shuffled weights need a second output as their workspace.
  const size_t outputs = options.mode == 0 ? 1 : 2;
  if (!op.NeedsCounts(0, kAnyCount, outputs, outputs)) return;
  const bool hybrid = op.In(0).type == kFloat32 && op.In(1).type != kFloat32;
  if (!hybrid && (options.activation == 4 || options.activation == 5)) {
    op.Refuse(Defect::kOption, "cannot have the fused activation {}", options.activation == 4 ? "TANH" : "SIGN_BIT");
  }
  if (op.In(1).type == kInt4 && std::ranges::any_of(op.In(1).tensor->zero_points, std::identity())) {
    op.PlainRefuses(Defect::kQuantization, "needs the zero point 0 for its weights {}", op.In(1).Name());
  }
  CheckDenseTypes(op);
  if (!op.NeedsRank(1, 2) || !op.shaped() || op.Size(1, 1) == 0 || op.Elements(0) < 0) return;
  if (op.Has(2) && op.Elements(2) != op.Size(1, 0)) {
    op.Refuse(Defect::kShape, "has {} units by its weights {}, but the bias {}", op.Size(1, 0), op.Shown(1),
              op.Shown(2));
  }
  Dims dims = {op.Elements(0) / op.Size(1, 1), op.Size(1, 0)};
  const std::string misfit = fmt::format("cannot multiply {} by the weights {}", op.Shown(0), op.Shown(1));
  if (options.keep_dims) {
    if (op.Size(0, -1) != op.Size(1, 1)) op.PlainRefuses(Defect::kShape, "{}", misfit);
    dims = op.DimsOf(0);
    if (!dims.empty()) dims.back() = op.Size(1, 0);
  } else if (op.Elements(0) % op.Size(1, 1) != 0) {
    op.Doubt(Defect::kShape, "{}", misfit);
    op.DefaultRefuses(Defect::kShape, "{}", misfit);
  }
  op.Set(0, dims);
}

void BatchMatMul(Call& op) {
  const Type type = op.In(0).type;
  if (!op.micro()) op.NeedsType(op.In(1), type == kFloat32 ? kFloat32 | kInt8 : Types(type));
  if (type == kInt16) {
    for (const Operand* operand : {&op.In(0), &op.In(1), &op.Out()}) NeedsZeroPoint(op, *operand, 0);
  }
  if (op.Out().type != type && (type != kInt8 || op.Out().type != kInt32)) {
    op.Doubt(Defect::kType, "treats {} as {}, but it is {}", op.Out().Name(), TypeText(type), TypeText(op.Out().type));
  }
  if (!op.NeedsRank(0, 2, kAnyRank) || !op.NeedsRank(1, 2, kAnyRank) || !op.shaped()) return;
  if (std::max(op.Rank(0), op.Rank(1)) > 5) op.PlainRefuses(Defect::kShape, "takes inputs of rank 5 at most");
  const int64_t rows = op.options().adjoint_x ? -1 : -2;
  const int64_t columns = op.options().adjoint_y ? -2 : -1;
  op.NeedsSameSize(0, -3 - rows, 1, -3 - columns);
  const auto batch = [&](size_t input) { return Dims(op.DimsOf(input).begin(), op.DimsOf(input).end() - 2); };
  std::string misfit;
  const std::optional<Dims> dims = shapes::BroadcastDims(batch(0), batch(1), misfit);
  if (!dims) return op.Refuse(Defect::kShape, "cannot pair the batches of its inputs: {}", misfit);
  op.Set(0, shapes::Joined(*dims, Dims{op.Size(0, rows), op.Size(1, columns)}));
}

void SetResized(Call& op) {
  const std::optional<Values> size = op.Sizes(1);
  if (op.shaped() && size && size->size() >= 2) op.Set(0, {op.Size(0, 0), (*size)[0], (*size)[1], op.Size(0, 3)});
}

void ResizeBilinear(Call& op) {
  if (!op.NeedsRank(0, 4) || !op.NeedsRank(1, 1)) return;
  if (op.options().align_corners && op.options().half_pixel_centers && op.In(1).is_constant()) {
    op.PlainRefuses(Defect::kOption, "cannot have both align_corners and half_pixel_centers");
  }
  if (const std::optional<Values> size = op.Sizes(1);
      size && size->size() >= 2 && std::min((*size)[0], (*size)[1]) <= 0) {
    op.Refuse(Defect::kShape, "asks for the size {}, which must be positive", ValuesText(*size));
  }
  SetResized(op);
}

void ResizeNearest(Call& op) {
  if (op.NeedsRank(0, 4) && op.NeedsShape(1, {2})) SetResized(op);
}

template <bool kToDepth>
void MoveBlocks(Call& op) {
  const int64_t block = op.options().block_size;
  if (!op.NeedsRank(0, 4) || !op.NeedsPositive("block_size", block) || !op.shaped()) return;
  const Dims& in = op.DimsOf(0);
  if (kToDepth ? in[1] % block != 0 || in[2] % block != 0 : in[3] % (block * block) != 0) {
    return op.Refuse(Defect::kShape, "cannot divide {} into blocks of {} by {}", op.Shown(0), block, block);
  }
  op.Set(0, kToDepth ? Dims{in[0], in[1] / block, in[2] / block, shapes::MultiplySizes(in[3], block * block)}
                     : Dims{in[0], in[1] * block, in[2] * block, in[3] / (block * block)});
}

template <bool kToBatch>
void MoveBatch(Call& op) {
  const std::optional<Values> blocks = op.Sizes(1, kInt32);
  const std::optional<Values> edges = op.Sizes(2, kInt32);
  if (!op.NeedsRank(0, 3, 4) || !op.shaped()) return;
  if (!op.NeedsShape(1, {op.Rank(0) - 2}) || !op.NeedsShape(2, {op.Rank(0) - 2, 2}) || !blocks || !edges) return;
  if (!kToBatch && std::ranges::min(*edges) < 0) {
    return op.Refuse(Defect::kShape, "has the crops {}, which must not be negative", ValuesText(*edges));
  }
  Dims dims = op.DimsOf(0);
  for (size_t i = 0; i < blocks->size() && dims[0] <= INT32_MAX && dims[0] >= INT32_MIN; ++i) {
    const int64_t block = (*blocks)[i];
    const int64_t edge = (*edges)[2 * i] + (*edges)[2 * i + 1];
    if (block == 0 || (kToBatch ? dims[i + 1] + edge : dims[0]) % block != 0) {
      return op.Refuse(Defect::kShape, "cannot divide {} into the blocks {}", op.Shown(0), ValuesText(*blocks));
    }
    dims[0] = kToBatch ? dims[0] * block : dims[0] / block;
    dims[i + 1] = kToBatch ? (dims[i + 1] + edge) / block : dims[i + 1] * block - edge;
  }
  op.Set(0, dims);
}

constexpr Types kActivations = kFloat32 | kQuantized;
constexpr Types kBlockTypes = kFloat32 | kBytes | kIndices;

constexpr Kernel kNeuralKernels[] = {
    {"AVERAGE_POOL_2D", "T", "T", kActivations, AveragePooling, kFastFloat},
    {"BATCH_MATMUL", "T.", ".", kFloat32 | kInt8 | kInt16, BatchMatMul, kFastFloat | kEarlyTypes},
    {"BATCH_TO_SPACE_ND", "Tuu", "T", kNumbers, MoveBatch<false>, kSymmetric16 | kSameScale},
    {"CONV_2D", "T.|o", "T", kActivations, Convolution, kSymmetric16 | kFast | kEarlyTypes},
    {"CONV_3D", "TT|o", "T", kFloat32, Convolution3d, kEarlyTypes},
    {"CONV_3D_TRANSPOSE", "iTT|o", "T", kFloat32, TransposedConvolution3d, kEarlyTypes},
    {"DEPTHWISE_CONV_2D", "T.|o", "T", kActivations, DepthwiseConvolution, kSymmetric16 | kFast | kEarlyTypes},
    {"DEPTH_TO_SPACE", "T", "T", kBlockTypes, MoveBlocks<false>, kFastSameScale | kEarlyTypes},
    {"FULLY_CONNECTED", "T.|o", ".|.", kActivations, FullyConnected, kFast | kEarlyTypes},
    {"L2_POOL_2D", "T", "T", kFloat32, Pooling},
    {"MAX_POOL_2D", "T", "T", kActivations, Pooling, kFastSameScale},
    {"RESIZE_BILINEAR", "Ti", "=", kActivations, ResizeBilinear, kFastSameScale},
    {"RESIZE_NEAREST_NEIGHBOR", "Ti", "=", kActivations, ResizeNearest},
    {"SPACE_TO_BATCH_ND", "Tuu", "T", kNumbers, MoveBatch<true>, kSymmetric16 | kSameScale},
    {"SPACE_TO_DEPTH", "T", "T", kBlockTypes, MoveBlocks<true>, kFastSameScale | kEarlyTypes},
    {"TRANSPOSE_CONV", "i.T|o", "T", kActivations, TransposedConvolution, kSymmetric16 | kFast | kEarlyTypes},
};

}  // namespace

KernelTable NeuralKernels() { return kNeuralKernels; }

}  // namespace modellint::kernels
