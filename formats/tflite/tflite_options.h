#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace modellint {

// The options of a builtin operator, as its kernel gets them. One struct serves all operators: each has only a few of
// the members, and the rest are zero. So are all of them if the operator's options are missing or another operator's,
// even those for which the schema has another default.
struct TfliteOptions {
  bool present = false;

  int32_t activation = 0;  // None, RELU, RELU_N1_TO_1, RELU6, TANH, SIGN_BIT.
  int32_t padding = 0;     // SAME, VALID.
  int32_t stride_d = 0, stride_h = 0, stride_w = 0;
  int32_t dilation_d = 0, dilation_h = 0, dilation_w = 0;
  int32_t filter_h = 0, filter_w = 0;
  int32_t depth_multiplier = 0;
  int32_t block_size = 0;

  int32_t axis = 0;        // Also REVERSE_SEQUENCE's `seq_dim`.
  int32_t batch_dims = 0;  // Also its `batch_dim`.
  int32_t count = 0;       // `values_count`, `num`, `num_splits`, SVDF's `rank`, FAKE_QUANT's `num_bits`.
  // `weights_format`, `kernel_type`, `combiner`, `mode`, `algorithm`, `reduce_function`, LSH_PROJECTION's `type`.
  int32_t mode = 0;
  int32_t begin_mask = 0, end_mask = 0, ellipsis_mask = 0, new_axis_mask = 0, shrink_axis_mask = 0;

  // Tensor types. `output_type` is also `out_type`, `idx_out_type`, `out_data_type` and `value_dtype`.
  int32_t bias_type = 0;
  int32_t input_type = 0;  // `in_data_type`, `key_dtype`.
  int32_t output_type = 0;
  int32_t table_id = 0;

  float alpha = 0, beta = 0;
  float cell_clip = 0, projection_clip = 0;

  bool keep_dims = false;  // Also `keep_num_dims`.
  bool asymmetric_inputs = false;
  bool power_of_two_int16 = false;
  bool align_corners = false, half_pixel_centers = false;
  bool adjoint_x = false, adjoint_y = false;
  bool time_major = false, merge_outputs = false, diagonal_recurrent = false;
  bool offset = false;  // STRIDED_SLICE's ends count from its begins.
  bool narrow_range = false;
  bool approximate = false;

  // Those that the operator runs: then and else; condition and body; or its only one.
  std::vector<int32_t> subgraphs;
  // `new_shape` or `squeeze_dims`; for a StableHLO operator, its lists in the schema's order.
  std::vector<std::vector<int64_t>> lists;
  std::optional<std::vector<float>> boundaries;
  std::string container;
  std::string name;  // A variable's `shared_name`, or a composite's.
};

}  // namespace modellint
