#include <algorithm>
#include <string_view>

#include "formats/tflite/tflite_decoder.h"

namespace modellint {
namespace {

namespace tables = tflite_tables;

// The schema's enums are signed bytes, and no characters: a negative one is to stay negative.
// NOLINTBEGIN(bugprone-signed-char-misuse)
template <typename Table>
void CopyOptionNumbers(const Table& from, TfliteOptions& to) {
#define MODELLINT_COPY_OPTION(member, field) \
  if constexpr (requires { from.field(); }) to.member = static_cast<decltype(to.member)>(from.field());
  MODELLINT_COPY_OPTION(stride_h, stride_h)
  MODELLINT_COPY_OPTION(stride_w, stride_w)
  MODELLINT_COPY_OPTION(activation, fused_activation_function)
  MODELLINT_COPY_OPTION(dilation_h, dilation_h_factor)
  MODELLINT_COPY_OPTION(dilation_w, dilation_w_factor)
  MODELLINT_COPY_OPTION(bias_type, quantized_bias_type)
  MODELLINT_COPY_OPTION(depth_multiplier, depth_multiplier)
  MODELLINT_COPY_OPTION(stride_d, stride_d)
  MODELLINT_COPY_OPTION(dilation_d, dilation_d_factor)
  MODELLINT_COPY_OPTION(filter_h, filter_height)
  MODELLINT_COPY_OPTION(filter_w, filter_width)
  MODELLINT_COPY_OPTION(mode, weights_format)
  MODELLINT_COPY_OPTION(keep_dims, keep_num_dims)
  MODELLINT_COPY_OPTION(asymmetric_inputs, asymmetric_quantize_inputs)
  MODELLINT_COPY_OPTION(adjoint_x, adj_x)
  MODELLINT_COPY_OPTION(adjoint_y, adj_y)
  MODELLINT_COPY_OPTION(count, rank)
  MODELLINT_COPY_OPTION(time_major, time_major)
  MODELLINT_COPY_OPTION(merge_outputs, merge_outputs)
  MODELLINT_COPY_OPTION(cell_clip, cell_clip)
  MODELLINT_COPY_OPTION(projection_clip, proj_clip)
  MODELLINT_COPY_OPTION(mode, kernel_type)
  MODELLINT_COPY_OPTION(diagonal_recurrent, diagonal_recurrent_tensors)
  MODELLINT_COPY_OPTION(power_of_two_int16, pot_scale_int16)
  MODELLINT_COPY_OPTION(axis, axis)
  MODELLINT_COPY_OPTION(beta, beta)
  MODELLINT_COPY_OPTION(alpha, alpha)
  MODELLINT_COPY_OPTION(approximate, approximate)
  MODELLINT_COPY_OPTION(count, radius)
  MODELLINT_COPY_OPTION(mode, type)
  MODELLINT_COPY_OPTION(mode, combiner)
  MODELLINT_COPY_OPTION(mode, mode)
  MODELLINT_COPY_OPTION(align_corners, align_corners)
  MODELLINT_COPY_OPTION(half_pixel_centers, half_pixel_centers)
  MODELLINT_COPY_OPTION(block_size, block_size)
  MODELLINT_COPY_OPTION(batch_dims, batch_dims)
  MODELLINT_COPY_OPTION(axis, seq_dim)
  MODELLINT_COPY_OPTION(batch_dims, batch_dim)
  MODELLINT_COPY_OPTION(keep_dims, keep_dims)
  MODELLINT_COPY_OPTION(count, num_splits)
  MODELLINT_COPY_OPTION(count, values_count)
  MODELLINT_COPY_OPTION(count, num)
  MODELLINT_COPY_OPTION(begin_mask, begin_mask)
  MODELLINT_COPY_OPTION(end_mask, end_mask)
  MODELLINT_COPY_OPTION(ellipsis_mask, ellipsis_mask)
  MODELLINT_COPY_OPTION(new_axis_mask, new_axis_mask)
  MODELLINT_COPY_OPTION(shrink_axis_mask, shrink_axis_mask)
  MODELLINT_COPY_OPTION(offset, offset)
  MODELLINT_COPY_OPTION(input_type, in_data_type)
  MODELLINT_COPY_OPTION(output_type, out_data_type)
  MODELLINT_COPY_OPTION(output_type, output_type)
  MODELLINT_COPY_OPTION(output_type, out_type)
  MODELLINT_COPY_OPTION(output_type, idx_out_type)
  MODELLINT_COPY_OPTION(count, num_bits)
  MODELLINT_COPY_OPTION(narrow_range, narrow_range)
  MODELLINT_COPY_OPTION(table_id, table_id)
  MODELLINT_COPY_OPTION(input_type, key_dtype)
  MODELLINT_COPY_OPTION(output_type, value_dtype)
  MODELLINT_COPY_OPTION(mode, algorithm)
  MODELLINT_COPY_OPTION(mode, reduce_function)
#undef MODELLINT_COPY_OPTION
  // StableHLO has a list of this name.
  if constexpr (requires { from.stride_w(); }) to.padding = from.padding();
}
// NOLINTEND(bugprone-signed-char-misuse)

template <typename Table>
void CopyOptionLists(const Table&, TfliteOptions&, TfliteListCopier&) {}
void CopyOptionLists(const tables::ReshapeOptions& from, TfliteOptions& to, TfliteListCopier& copier) {
  to.lists = {copier.Numbers<int64_t>(from.new_shape())};
}
void CopyOptionLists(const tables::SqueezeOptions& from, TfliteOptions& to, TfliteListCopier& copier) {
  to.lists = {copier.Numbers<int64_t>(from.squeeze_dims())};
}
void CopyOptionLists(const tables::BucketizeOptions& from, TfliteOptions& to, TfliteListCopier& copier) {
  if (from.boundaries() != nullptr) to.boundaries = copier.Numbers<float>(from.boundaries());
}
void CopyOptionLists(const tables::VarHandleOptions& from, TfliteOptions& to, TfliteListCopier& copier) {
  to.container = copier.Text(from.container());
  to.name = copier.Text(from.shared_name());
}
void CopyOptionLists(const tables::IfOptions& from, TfliteOptions& to, TfliteListCopier&) {
  to.subgraphs = {from.then_subgraph_index(), from.else_subgraph_index()};
}
void CopyOptionLists(const tables::WhileOptions& from, TfliteOptions& to, TfliteListCopier&) {
  to.subgraphs = {from.cond_subgraph_index(), from.body_subgraph_index()};
}
void CopyOptionLists(const tables::CallOnceOptions& from, TfliteOptions& to, TfliteListCopier&) {
  to.subgraphs = {from.init_subgraph_index()};
}
void CopyOptionLists(const tables::StablehloWhileOptions& from, TfliteOptions& to, TfliteListCopier&) {
  to.subgraphs = {from.cond_subgraph_index(), from.body_subgraph_index()};
}
void CopyOptionLists(const tables::StableHLOCompositeOptions& from, TfliteOptions& to, TfliteListCopier& copier) {
  to.subgraphs = {from.decomposition_subgraph_index()};
  to.name = copier.Text(from.name());
}
void CopyOptionLists(const tables::StablehloCaseOptions& from, TfliteOptions& to, TfliteListCopier& copier) {
  to.subgraphs = copier.Numbers<int32_t>(from.branch_subgraph_indices());
}
void CopyOptionLists(const tables::StablehloReduceOptions& from, TfliteOptions& to, TfliteListCopier& copier) {
  to.lists = {copier.Numbers<int64_t>(from.dimensions())};
  to.subgraphs = {from.body_subgraph_index()};
}
void CopyOptionLists(const tables::StablehloSortOptions& from, TfliteOptions& to, TfliteListCopier&) {
  to.subgraphs = {from.comparator_subgraph_index()};
}
void CopyOptionLists(const tables::StablehloReduceWindowOptions& from, TfliteOptions& to, TfliteListCopier& copier) {
  to.lists = {copier.Numbers<int64_t>(from.window_dimensions()), copier.Numbers<int64_t>(from.window_strides()),
              copier.Numbers<int64_t>(from.base_dilations()), copier.Numbers<int64_t>(from.window_dilations()),
              copier.Numbers<int64_t>(from.padding())};
  to.subgraphs = {from.body_subgraph_index()};
}
void CopyOptionLists(const tables::StablehloScatterOptions& from, TfliteOptions& to, TfliteListCopier& copier) {
  to.lists = {copier.Numbers<int64_t>(from.update_window_dims()), copier.Numbers<int64_t>(from.inserted_window_dims()),
              copier.Numbers<int64_t>(from.scatter_dims_to_operand_dims())};
  to.subgraphs = {from.update_computation_subgraph_index()};
}
void CopyOptionLists(const tables::StablehloGatherOptions& from, TfliteOptions& to, TfliteListCopier& copier) {
  to.lists = {copier.Numbers<int64_t>(from.offset_dims()), copier.Numbers<int64_t>(from.collapsed_slice_dims()),
              copier.Numbers<int64_t>(from.start_index_map()), copier.Numbers<int64_t>(from.slice_sizes())};
}
void CopyOptionLists(const tables::StablehloPadOptions& from, TfliteOptions& to, TfliteListCopier& copier) {
  to.lists = {copier.Numbers<int64_t>(from.edge_padding_low()), copier.Numbers<int64_t>(from.edge_padding_high()),
              copier.Numbers<int64_t>(from.interior_padding())};
}

template <typename Table>
TfliteOptions CopyOptions(const Table* from, TfliteListCopier& copier) {
  TfliteOptions to;
  if (from == nullptr) return to;
  to.present = true;
  CopyOptionNumbers(*from, to);
  // Kernels take an activation that they do not know for none.
  if (to.activation < 0 || to.activation > tables::Activation_MAX) to.activation = 0;
  CopyOptionLists(*from, to, copier);
  return to;
}

// clang-format off
#define MODELLINT_OPTIONS_IN(field, name, table)                                       \
  {name, #table "Options", [](const tables::Operator& op, TfliteListCopier& copier) {  \
     return CopyOptions(op.field##_as_##table##Options(), copier); }}
#define MODELLINT_OPTIONS(name, table) MODELLINT_OPTIONS_IN(builtin_options, name, table)
#define MODELLINT_OPTIONS_2(name, table) MODELLINT_OPTIONS_IN(builtin_options_2, name, table)
constexpr TfliteOptionsReader kOptionsReaders[] = {
    MODELLINT_OPTIONS("ADD", Add), MODELLINT_OPTIONS("ARG_MAX", ArgMax), MODELLINT_OPTIONS("ARG_MIN", ArgMin),
    MODELLINT_OPTIONS("AVERAGE_POOL_2D", Pool2D), MODELLINT_OPTIONS("BATCH_MATMUL", BatchMatMul),
    MODELLINT_OPTIONS("BIDIRECTIONAL_SEQUENCE_LSTM", BidirectionalSequenceLSTM),
    MODELLINT_OPTIONS("BIDIRECTIONAL_SEQUENCE_RNN", BidirectionalSequenceRNN),
    MODELLINT_OPTIONS("BUCKETIZE", Bucketize), MODELLINT_OPTIONS("CALL_ONCE", CallOnce),
    MODELLINT_OPTIONS("CAST", Cast), MODELLINT_OPTIONS("CONCATENATION", Concatenation),
    MODELLINT_OPTIONS("CONV_2D", Conv2D), MODELLINT_OPTIONS("CONV_3D", Conv3D),
    MODELLINT_OPTIONS("CONV_3D_TRANSPOSE", Conv3D), MODELLINT_OPTIONS("DEPTHWISE_CONV_2D", DepthwiseConv2D),
    MODELLINT_OPTIONS("DEPTH_TO_SPACE", DepthToSpace), MODELLINT_OPTIONS("DIV", Div),
    MODELLINT_OPTIONS("EMBEDDING_LOOKUP_SPARSE", EmbeddingLookupSparse), MODELLINT_OPTIONS("FAKE_QUANT", FakeQuant),
    MODELLINT_OPTIONS("FULLY_CONNECTED", FullyConnected), MODELLINT_OPTIONS("GATHER", Gather),
    MODELLINT_OPTIONS("GELU", Gelu), MODELLINT_OPTIONS("HASHTABLE", Hashtable), MODELLINT_OPTIONS("IF", If),
    MODELLINT_OPTIONS("L2_NORMALIZATION", L2Norm), MODELLINT_OPTIONS("L2_POOL_2D", Pool2D),
    MODELLINT_OPTIONS("LEAKY_RELU", LeakyRelu),
    MODELLINT_OPTIONS("LOCAL_RESPONSE_NORMALIZATION", LocalResponseNormalization),
    MODELLINT_OPTIONS("LSH_PROJECTION", LSHProjection), MODELLINT_OPTIONS("LSTM", LSTM),
    MODELLINT_OPTIONS("MAX_POOL_2D", Pool2D), MODELLINT_OPTIONS("MEAN", Reducer),
    MODELLINT_OPTIONS("MIRROR_PAD", MirrorPad), MODELLINT_OPTIONS("MUL", Mul), MODELLINT_OPTIONS("ONE_HOT", OneHot),
    MODELLINT_OPTIONS("PACK", Pack), MODELLINT_OPTIONS("REDUCE_ALL", Reducer),
    MODELLINT_OPTIONS("REDUCE_ANY", Reducer), MODELLINT_OPTIONS("REDUCE_MAX", Reducer),
    MODELLINT_OPTIONS("REDUCE_MIN", Reducer), MODELLINT_OPTIONS("REDUCE_PROD", Reducer),
    MODELLINT_OPTIONS_2("REDUCE_WINDOW", ReduceWindow), MODELLINT_OPTIONS("RESHAPE", Reshape),
    MODELLINT_OPTIONS("RESIZE_BILINEAR", ResizeBilinear),
    MODELLINT_OPTIONS("RESIZE_NEAREST_NEIGHBOR", ResizeNearestNeighbor),
    MODELLINT_OPTIONS("REVERSE_SEQUENCE", ReverseSequence), MODELLINT_OPTIONS("RNN", RNN),
    MODELLINT_OPTIONS("SHAPE", Shape), MODELLINT_OPTIONS("SOFTMAX", Softmax),
    MODELLINT_OPTIONS("SPACE_TO_DEPTH", SpaceToDepth), MODELLINT_OPTIONS("SPLIT", Split),
    MODELLINT_OPTIONS("SPLIT_V", SplitV), MODELLINT_OPTIONS("SQUEEZE", Squeeze),
    MODELLINT_OPTIONS_2("STABLEHLO_CASE", StablehloCase),
    MODELLINT_OPTIONS_2("STABLEHLO_COMPOSITE", StableHLOComposite),
    MODELLINT_OPTIONS_2("STABLEHLO_GATHER", StablehloGather), MODELLINT_OPTIONS_2("STABLEHLO_PAD", StablehloPad),
    MODELLINT_OPTIONS_2("STABLEHLO_REDUCE", StablehloReduce),
    MODELLINT_OPTIONS_2("STABLEHLO_REDUCE_WINDOW", StablehloReduceWindow),
    MODELLINT_OPTIONS_2("STABLEHLO_RNG_BIT_GENERATOR", StablehloRngBitGenerator),
    MODELLINT_OPTIONS_2("STABLEHLO_SCATTER", StablehloScatter), MODELLINT_OPTIONS_2("STABLEHLO_SORT", StablehloSort),
    MODELLINT_OPTIONS_2("STABLEHLO_WHILE", StablehloWhile), MODELLINT_OPTIONS("STRIDED_SLICE", StridedSlice),
    MODELLINT_OPTIONS("SUB", Sub), MODELLINT_OPTIONS("SUM", Reducer), MODELLINT_OPTIONS("SVDF", SVDF),
    MODELLINT_OPTIONS("TRANSPOSE_CONV", TransposeConv),
    MODELLINT_OPTIONS("UNIDIRECTIONAL_SEQUENCE_LSTM", UnidirectionalSequenceLSTM),
    MODELLINT_OPTIONS("UNIDIRECTIONAL_SEQUENCE_RNN", SequenceRNN), MODELLINT_OPTIONS("UNIQUE", Unique),
    MODELLINT_OPTIONS("UNPACK", Unpack), MODELLINT_OPTIONS("VAR_HANDLE", VarHandle),
    MODELLINT_OPTIONS("WHILE", While),
};
#undef MODELLINT_OPTIONS_2
#undef MODELLINT_OPTIONS
#undef MODELLINT_OPTIONS_IN
// clang-format on

}  // namespace

const TfliteOptionsReader* FindTfliteOptionsReader(std::string_view builtin) {
  const auto* reader = std::ranges::find(kOptionsReaders, builtin, &TfliteOptionsReader::builtin);
  return reader == std::end(kOptionsReaders) ? nullptr : reader;
}

}  // namespace modellint
