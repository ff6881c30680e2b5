#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/tflite/tflite_file.h"
#include "formats/tflite/tflite_names.h"
#include "model/file_fault.h"
#include "model/model.h"

namespace modellint {

inline constexpr std::string_view kTfliteKind = "tflite";

// A sound .tflite file: there is a subgraph, and every index is in range, but for operator inputs of -1.
// formats/tflite/tflite_file.h has the subgraphs, signatures and tensors; formats/tflite/tflite_names.h their types.
struct TfliteModel : TfliteFile {
  std::string path;
  std::shared_ptr<const File> file;  // For the buffers, which are not read with the rest.

  // How many operators use each of `opcodes`.
  std::vector<int64_t> OpcodeUses() const;
  // Whether TFLite Micro's compression has stored constants in fewer bytes than their shapes need.
  bool IsCompressed() const;
  // What a constant takes in the file; 0 for any other tensor. Tensors with the same `buffer` share these bytes.
  uint64_t StoredBytes(const TfliteTensor& tensor) const {
    return tensor.buffer == 0 ? 0 : buffers[tensor.buffer].size;
  }

  // None for a model of another kind, or a faulty file.
  static std::vector<const TfliteModel*> AllIn(const Model& model);
};

// The outcome of reading a .tflite file: a model, or else one of the two kinds of fault.
struct TfliteReading {
  TfliteReading(const Tree& tree, const std::string& path);
  // Holds nothing for a model of another kind.
  explicit TfliteReading(const Model& source);

  std::optional<TfliteModel> model;
  std::optional<FileFault> file_fault;
  std::vector<Fault> malformations;
  // Indexes that are out of range, but that the interpreter does not follow. `model` lacks them.
  std::vector<Fault> loose_ends;
};

// Null for a model of another kind, or a faulty file.
const TfliteModel* TfliteOf(const Model& model);

// The tensor's name, or for a nameless one its number, for messages: "tensor 'a'", "tensor 3 of subgraph 1".
std::string DescribeTfliteTensor(const TfliteFile& file, size_t subgraph, size_t tensor);

}  // namespace modellint
