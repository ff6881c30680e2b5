#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/result.h"

// What a .tflite file says, as plain data. No index in it has been checked.
namespace modellint {

struct TfliteTensor {
  std::string name;
  int type = 0;  // See formats/tflite/tflite_names.h.
  std::vector<int64_t> shape;
  std::vector<int64_t> shape_signature;  // With -1 for a dynamic dimension; empty if there is none.
  uint32_t buffer = 0;                   // 0 is no buffer.
  bool has_rank = false;
  bool sparse = false;
  std::vector<float> scales;
  std::vector<int64_t> zero_points;
  int32_t quantized_dimension = 0;

  const std::vector<int64_t>& declared_shape() const { return shape_signature.empty() ? shape : shape_signature; }
};

struct TfliteOperator {
  uint32_t opcode = 0;
  std::vector<int32_t> inputs;  // -1 is an optional input that is left out.
  std::vector<int32_t> outputs;
  std::vector<int32_t> intermediates;
  FileRange large_options;
};

struct TfliteSubgraph {
  std::string name;
  std::vector<TfliteTensor> tensors;
  std::vector<int32_t> inputs;
  std::vector<int32_t> outputs;
  std::vector<TfliteOperator> operators;
};

struct TfliteOpcode {
  int32_t builtin = 0;
  std::string custom;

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
};

struct TfliteFile {
  uint64_t size = 0;
  uint32_t version = 0;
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
