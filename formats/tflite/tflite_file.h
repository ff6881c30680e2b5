#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/result.h"
#include "formats/tflite/tflite_options.h"

// What a .tflite file says, as plain data. No index in it has been checked.
namespace modellint {

struct TfliteSparsity {
  struct Dimension {
    int format = 0;  // 0 is dense, 1 is compressed rows.
    int32_t dense_size = 0;
    bool has_arrays = false;
  };

  std::vector<int32_t> traversal_order;
  std::vector<int32_t> block_map;
  std::vector<Dimension> dimensions;
  bool has_lists = false;  // The order and the dimensions are both there.
};

struct TfliteTensor {
  std::string name;
  int type = 0;  // See formats/tflite/tflite_names.h.
  std::vector<int64_t> shape;
  std::vector<int64_t> shape_signature;  // With -1 for a dynamic dimension; empty if there is none.
  uint32_t buffer = 0;                   // 0 is no buffer.
  bool has_rank = false;
  bool is_variable = false;
  bool is_external = false;  // LiteRT keeps its data in another file.
  bool sparse = false;
  TfliteSparsity sparsity;
  std::vector<float> scales;
  std::vector<int64_t> zero_points;
  int32_t quantized_dimension = 0;
  int quantization_details = 0;  // None, custom, blockwise, along several axes.

  const std::vector<int64_t>& declared_shape() const { return shape_signature.empty() ? shape : shape_signature; }
};

struct TfliteOperator {
  uint32_t opcode = 0;
  std::vector<int32_t> inputs;  // -1 is an optional input that is left out.
  std::vector<int32_t> outputs;
  std::vector<int32_t> intermediates;
  FileRange large_options;
  FileRange custom_options;
  TfliteOptions options;
};

struct TfliteSubgraph {
  std::string name;
  std::vector<TfliteTensor> tensors;
  std::vector<int32_t> inputs;
  std::vector<int32_t> outputs;
  std::vector<TfliteOperator> operators;
  bool has_tensor_list = true;  // An empty list differs from a missing one.
};

struct TfliteOpcode {
  int32_t builtin = 0;
  std::string custom;
  int32_t version = 1;
  bool has_custom = false;

  bool is_custom() const;
  // "CONV_2D", the custom code, or "builtin 300".
  std::string Name() const;
};

// A name for a tensor of a signature, or for a buffer of metadata.
struct TfliteLabel {
  std::string name;
  uint32_t index = 0;
};

struct TfliteSignature {
  std::string key;
  uint32_t subgraph = 0;
  std::vector<TfliteLabel> inputs;
  std::vector<TfliteLabel> outputs;
  bool has_key = true;
  bool has_input_list = true;
  bool has_output_list = true;
};

struct TfliteFile {
  uint64_t size = 0;
  uint32_t version = 0;
  std::string description;
  bool has_buffer_list = true;
  std::vector<TfliteOpcode> opcodes;
  std::vector<TfliteSubgraph> subgraphs;
  std::vector<FileRange> buffers;
  std::vector<TfliteLabel> metadata;
  std::vector<TfliteSignature> signatures;
  std::string min_runtime_version;  // Empty if the file does not say.
};

struct TfliteError {
  bool unreadable = false;  // Otherwise the bytes are at fault.
  std::string cause;
};

// Verifies the flatbuffer and copies out all but the weights, which are not even read.
Result<TfliteFile, TfliteError> ReadTfliteFile(const File& file);

}  // namespace modellint
