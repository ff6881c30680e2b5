#include "formats/tflite/runtimes/runtime_ops.h"

#include <algorithm>
#include <span>
#include <string_view>

namespace modellint {
namespace {

// clang-format off
constexpr std::string_view kMicroBuiltins[] = {
    "ABS", "ADD", "ADD_N", "ARG_MAX", "ARG_MIN", "ASSIGN_VARIABLE", "AVERAGE_POOL_2D", "BATCH_MATMUL",
    "BATCH_TO_SPACE_ND", "BROADCAST_ARGS", "BROADCAST_TO", "CALL_ONCE", "CAST", "CEIL", "CONCATENATION", "CONV_2D",
    "COS", "CUMSUM", "DEPTHWISE_CONV_2D", "DEPTH_TO_SPACE", "DEQUANTIZE", "DIV", "DYNAMIC_UPDATE_SLICE", "ELU",
    "EMBEDDING_LOOKUP", "EQUAL", "EXP", "EXPAND_DIMS", "FILL", "FLOOR", "FLOOR_DIV", "FLOOR_MOD", "FULLY_CONNECTED",
    "GATHER", "GATHER_ND", "GREATER", "GREATER_EQUAL", "HARD_SWISH", "IF", "L2_NORMALIZATION", "L2_POOL_2D",
    "LEAKY_RELU", "LESS", "LESS_EQUAL", "LOG", "LOGICAL_AND", "LOGICAL_NOT", "LOGICAL_OR", "LOGISTIC", "LOG_SOFTMAX",
    "MAXIMUM", "MAX_POOL_2D", "MEAN", "MINIMUM", "MIRROR_PAD", "MUL", "NEG", "NOT_EQUAL", "PACK", "PAD", "PADV2",
    "PRELU", "QUANTIZE", "READ_VARIABLE", "REDUCE_ALL", "REDUCE_MAX", "REDUCE_MIN", "RELU", "RELU6", "RESHAPE",
    "RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR", "REVERSE_V2", "ROUND", "RSQRT", "SELECT_V2", "SHAPE", "SIN", "SLICE",
    "SOFTMAX", "SPACE_TO_BATCH_ND", "SPACE_TO_DEPTH", "SPLIT", "SPLIT_V", "SQRT", "SQUARE", "SQUARED_DIFFERENCE",
    "SQUEEZE", "STRIDED_SLICE", "SUB", "SUM", "SVDF", "TANH", "TRANSPOSE", "TRANSPOSE_CONV",
    "UNIDIRECTIONAL_SEQUENCE_LSTM", "UNPACK", "VAR_HANDLE", "WHILE", "ZEROS_LIKE",
};

constexpr std::string_view kMicroCustomOps[] = {
    "CIRCULAR_BUFFER", "SignalDelay", "SignalEnergy", "SignalFftAutoScale", "SignalFilterBank", "SignalFilterBankLog",
    "SignalFilterBankSpectralSubtraction", "SignalFilterBankSquareRoot", "SignalFramer", "SignalIrfft",
    "SignalOverlapAdd", "SignalPCAN", "SignalRfft", "SignalStacker", "SignalWindow", "TFLM_DECODE",
    "TFLite_Detection_PostProcess", "ethos-u",
};

constexpr std::string_view kGpuBuiltins[] = {
    "ABS", "ADD", "ADD_N", "ATAN2", "AVERAGE_POOL_2D", "BATCH_MATMUL", "BITCAST", "CAST", "CEIL", "CONCATENATION",
    "CONV_2D", "COS", "CUMSUM", "DENSIFY", "DEPTHWISE_CONV_2D", "DEPTH_TO_SPACE", "DEQUANTIZE", "DIV",
    "DYNAMIC_UPDATE_SLICE", "ELU", "EMBEDDING_LOOKUP", "EQUAL", "EXP", "FLOOR", "FLOOR_DIV", "FLOOR_MOD",
    "FULLY_CONNECTED", "GATHER", "GELU", "GREATER", "GREATER_EQUAL", "HARD_SWISH", "LEAKY_RELU", "LESS", "LESS_EQUAL",
    "LOG", "LOGICAL_AND", "LOGICAL_NOT", "LOGICAL_OR", "LOGISTIC", "LSTM", "MAXIMUM", "MAX_POOL_2D", "MEAN", "MINIMUM",
    "MIRROR_PAD", "MUL", "NEG", "NOT_EQUAL", "ONE_HOT", "PACK", "PAD", "PADV2", "POW", "PRELU", "QUANTIZE",
    "REDUCE_ALL", "REDUCE_ANY", "REDUCE_MAX", "REDUCE_MIN", "REDUCE_PROD", "RELU", "RELU6", "RELU_N1_TO_1", "RESHAPE",
    "RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR", "REVERSE_V2", "RIGHT_SHIFT", "ROUND", "RSQRT", "SELECT", "SELECT_V2",
    "SIGN", "SIN", "SLICE", "SOFTMAX", "SPACE_TO_DEPTH", "SPLIT", "SPLIT_V", "SQRT", "SQUARE", "SQUARED_DIFFERENCE",
    "STABLEHLO_BROADCAST_IN_DIM", "STABLEHLO_CBRT", "STABLEHLO_CLAMP", "STABLEHLO_REMAINDER", "STABLEHLO_SHIFT_LEFT",
    "STRIDED_SLICE", "SUB", "SUM", "TANH", "TILE", "TOPK_V2", "TRANSPOSE", "TRANSPOSE_CONV",
};

constexpr std::string_view kGpuCustomOps[] = {
    "Convolution2DTransposeBias", "MaxPoolingWithArgmax2D", "MaxUnpooling2D", "Resampler",
};

constexpr std::string_view kMediaPipeCustomOps[] = {
    "Convolution2DTransposeBias", "FusedBatchNormV3", "KmeansEmbeddingLookup", "Landmarks2TransformMatrix",
    "MaxPoolingWithArgmax2D", "MaxUnpooling2D", "NGramHash", "RaggedTensorToTensor", "Resampler",
    "TFSentencepieceTokenizeOp", "TransformLandmarks", "TransformTensorBilinear",
};
// clang-format on

bool ListsOpcode(std::span<const std::string_view> names, const TfliteOpcode& code) {
  return std::ranges::find(names, code.Name()) != names.end();
}

}  // namespace

bool MicroOffers(const TfliteOpcode& code) {
  return code.is_custom() ? ListsOpcode(kMicroCustomOps, code) : ListsOpcode(kMicroBuiltins, code);
}

bool GpuDelegateKnows(const TfliteOpcode& code) {
  return code.is_custom() ? ListsOpcode(kGpuCustomOps, code) : ListsOpcode(kGpuBuiltins, code);
}

bool IsOwnCustomOp(TargetRuntime runtime, const TfliteOpcode& code) {
  if (!code.is_custom()) return false;
  if (runtime == TargetRuntime::kTfliteMicro) return MicroOffers(code);
  if (runtime == TargetRuntime::kTfliteGpu) return GpuDelegateKnows(code);
  return runtime == TargetRuntime::kMediaPipe && ListsOpcode(kMediaPipeCustomOps, code);
}

void ReadAsMicroDoes(TfliteFile& file) {
  for (TfliteSubgraph& subgraph : file.subgraphs) {
    for (TfliteTensor& tensor : subgraph.tensors) {
      if (tensor.zero_points.empty()) tensor.scales.clear();
      if (tensor.scales.empty()) continue;
      if (tensor.zero_points.size() != tensor.scales.size()) {
        tensor.zero_points = std::vector(tensor.scales.size(), tensor.zero_points.front());
      }
      // Nothing reads the dimension of a bias, where old converters repeat that of the weights.
      if (tensor.shape.size() <= 1 || tensor.scales.size() == 1) tensor.quantized_dimension = 0;
    }
  }
}

}  // namespace modellint
