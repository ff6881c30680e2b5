#include "formats/tflite/tflite_names.h"

#include <array>
#include <cstddef>

namespace modellint {
namespace {

// clang-format off
constexpr std::array<std::string_view, 210> kTfliteBuiltins = {
    "ADD", "AVERAGE_POOL_2D", "CONCATENATION", "CONV_2D", "DEPTHWISE_CONV_2D", "DEPTH_TO_SPACE", "DEQUANTIZE",
    "EMBEDDING_LOOKUP", "FLOOR", "FULLY_CONNECTED", "HASHTABLE_LOOKUP", "L2_NORMALIZATION", "L2_POOL_2D",
    "LOCAL_RESPONSE_NORMALIZATION", "LOGISTIC", "LSH_PROJECTION", "LSTM", "MAX_POOL_2D", "MUL", "RELU",
    "RELU_N1_TO_1", "RELU6", "RESHAPE", "RESIZE_BILINEAR", "RNN", "SOFTMAX", "SPACE_TO_DEPTH", "SVDF", "TANH",
    "CONCAT_EMBEDDINGS", "SKIP_GRAM", "CALL", "CUSTOM", "EMBEDDING_LOOKUP_SPARSE", "PAD",
    "UNIDIRECTIONAL_SEQUENCE_RNN", "GATHER", "BATCH_TO_SPACE_ND", "SPACE_TO_BATCH_ND", "TRANSPOSE", "MEAN", "SUB",
    "DIV", "SQUEEZE", "UNIDIRECTIONAL_SEQUENCE_LSTM", "STRIDED_SLICE", "BIDIRECTIONAL_SEQUENCE_RNN", "EXP",
    "TOPK_V2", "SPLIT", "LOG_SOFTMAX", "DELEGATE", "BIDIRECTIONAL_SEQUENCE_LSTM", "CAST", "PRELU", "MAXIMUM",
    "ARG_MAX", "MINIMUM", "LESS", "NEG", "PADV2", "GREATER", "GREATER_EQUAL", "LESS_EQUAL", "SELECT", "SLICE",
    "SIN", "TRANSPOSE_CONV", "SPARSE_TO_DENSE", "TILE", "EXPAND_DIMS", "EQUAL", "NOT_EQUAL", "LOG", "SUM", "SQRT",
    "RSQRT", "SHAPE", "POW", "ARG_MIN", "FAKE_QUANT", "REDUCE_PROD", "REDUCE_MAX", "PACK", "LOGICAL_OR", "ONE_HOT",
    "LOGICAL_AND", "LOGICAL_NOT", "UNPACK", "REDUCE_MIN", "FLOOR_DIV", "REDUCE_ANY", "SQUARE", "ZEROS_LIKE", "FILL",
    "FLOOR_MOD", "RANGE", "RESIZE_NEAREST_NEIGHBOR", "LEAKY_RELU", "SQUARED_DIFFERENCE", "MIRROR_PAD", "ABS",
    "SPLIT_V", "UNIQUE", "CEIL", "REVERSE_V2", "ADD_N", "GATHER_ND", "COS", "WHERE", "RANK", "ELU",
    "REVERSE_SEQUENCE", "MATRIX_DIAG", "QUANTIZE", "MATRIX_SET_DIAG", "ROUND", "HARD_SWISH", "IF", "WHILE",
    "NON_MAX_SUPPRESSION_V4", "NON_MAX_SUPPRESSION_V5", "SCATTER_ND", "SELECT_V2", "DENSIFY", "SEGMENT_SUM",
    "BATCH_MATMUL", "PLACEHOLDER_FOR_GREATER_OP_CODES", "CUMSUM", "CALL_ONCE", "BROADCAST_TO", "RFFT2D", "CONV_3D",
    "IMAG", "REAL", "COMPLEX_ABS", "HASHTABLE", "HASHTABLE_FIND", "HASHTABLE_IMPORT", "HASHTABLE_SIZE",
    "REDUCE_ALL", "CONV_3D_TRANSPOSE", "VAR_HANDLE", "READ_VARIABLE", "ASSIGN_VARIABLE", "BROADCAST_ARGS",
    "RANDOM_STANDARD_NORMAL", "BUCKETIZE", "RANDOM_UNIFORM", "MULTINOMIAL", "GELU", "DYNAMIC_UPDATE_SLICE",
    "RELU_0_TO_1", "UNSORTED_SEGMENT_PROD", "UNSORTED_SEGMENT_MAX", "UNSORTED_SEGMENT_SUM", "ATAN2",
    "UNSORTED_SEGMENT_MIN", "SIGN", "BITCAST", "BITWISE_XOR", "RIGHT_SHIFT", "STABLEHLO_LOGISTIC", "STABLEHLO_ADD",
    "STABLEHLO_DIVIDE", "STABLEHLO_MULTIPLY", "STABLEHLO_MAXIMUM", "STABLEHLO_RESHAPE", "STABLEHLO_CLAMP",
    "STABLEHLO_CONCATENATE", "STABLEHLO_BROADCAST_IN_DIM", "STABLEHLO_CONVOLUTION", "STABLEHLO_SLICE",
    "STABLEHLO_CUSTOM_CALL", "STABLEHLO_REDUCE", "STABLEHLO_ABS", "STABLEHLO_AND", "STABLEHLO_COSINE",
    "STABLEHLO_EXPONENTIAL", "STABLEHLO_FLOOR", "STABLEHLO_LOG", "STABLEHLO_MINIMUM", "STABLEHLO_NEGATE",
    "STABLEHLO_OR", "STABLEHLO_POWER", "STABLEHLO_REMAINDER", "STABLEHLO_RSQRT", "STABLEHLO_SELECT",
    "STABLEHLO_SUBTRACT", "STABLEHLO_TANH", "STABLEHLO_SCATTER", "STABLEHLO_COMPARE", "STABLEHLO_CONVERT",
    "STABLEHLO_DYNAMIC_SLICE", "STABLEHLO_DYNAMIC_UPDATE_SLICE", "STABLEHLO_PAD", "STABLEHLO_IOTA",
    "STABLEHLO_DOT_GENERAL", "STABLEHLO_REDUCE_WINDOW", "STABLEHLO_SORT", "STABLEHLO_WHILE", "STABLEHLO_GATHER",
    "STABLEHLO_TRANSPOSE", "DILATE", "STABLEHLO_RNG_BIT_GENERATOR", "REDUCE_WINDOW", "STABLEHLO_COMPOSITE",
    "STABLEHLO_SHIFT_LEFT", "STABLEHLO_CBRT", "STABLEHLO_CASE",
};
// clang-format on

constexpr std::array<TfliteType, 19> kTfliteTypes = {{
    {tensorflow::DT_FLOAT, 32},
    {tensorflow::DT_HALF, 16},
    {tensorflow::DT_INT32, 32, TfliteType::Range{INT32_MIN, INT32_MAX}},
    {tensorflow::DT_UINT8, 8, TfliteType::Range{0, UINT8_MAX}},
    {tensorflow::DT_INT64, 64},
    {tensorflow::DT_STRING, 0},
    {tensorflow::DT_BOOL, 8},
    {tensorflow::DT_INT16, 16, TfliteType::Range{INT16_MIN, INT16_MAX}},
    {tensorflow::DT_COMPLEX64, 64},
    {tensorflow::DT_INT8, 8, TfliteType::Range{INT8_MIN, INT8_MAX}},
    {tensorflow::DT_DOUBLE, 64},
    {tensorflow::DT_COMPLEX128, 128},
    {tensorflow::DT_UINT64, 64},
    {tensorflow::DT_RESOURCE, 0},
    {tensorflow::DT_VARIANT, 0},
    {tensorflow::DT_UINT32, 32, TfliteType::Range{0, UINT32_MAX}},
    {tensorflow::DT_UINT16, 16, TfliteType::Range{0, UINT16_MAX}},
    {tensorflow::DT_INT4, 4, TfliteType::Range{-8, 7}},
    {tensorflow::DT_BFLOAT16, 16},
}};

// Their codes follow those of kTfliteTypes.
constexpr std::array<LiteRtType, 4> kLiteRtTypes = {{
    {"int2", tensorflow::DT_INT2, "2.21"},
    {"uint4", tensorflow::DT_UINT4, "2.21"},
    {"float8_e4m3fn", tensorflow::DT_FLOAT8_E4M3FN, "2.23"},
    {"float8_e5m2", tensorflow::DT_FLOAT8_E5M2, "2.23"},
}};

}  // namespace

std::span<const std::string_view> TfliteBuiltinNames() { return kTfliteBuiltins; }

const TfliteType* FindTfliteType(int code) {
  return static_cast<size_t>(code) < kTfliteTypes.size() ? &kTfliteTypes[static_cast<size_t>(code)] : nullptr;
}

const LiteRtType* FindLiteRtType(int code) {
  const size_t index = static_cast<size_t>(code) - kTfliteTypes.size();
  return index < kLiteRtTypes.size() ? &kLiteRtTypes[index] : nullptr;
}

DataType TfliteDataType(int code) {
  if (const TfliteType* type = FindTfliteType(code)) return type->dtype;
  const LiteRtType* newer = FindLiteRtType(code);
  return newer != nullptr ? newer->dtype : tensorflow::DT_INVALID;
}

std::string TfliteTypeName(int code) {
  if (const LiteRtType* newer = FindLiteRtType(code)) return std::string(newer->name);
  const TfliteType* type = FindTfliteType(code);
  return type != nullptr ? TypeName(type->dtype) : "type " + std::to_string(code);
}

}  // namespace modellint
