#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "formats/tflite/tflite_model.h"
#include "model/place.h"

namespace modellint {

// A tensor of a sound model as the file declares it, or none.
struct DeclaredTensor {
  const TfliteModel* model = nullptr;
  size_t subgraph = 0;
  size_t index = 0;

  explicit operator bool() const { return model != nullptr; }
  const TfliteTensor& def() const { return model->subgraphs[subgraph].tensors[index]; }
  const TfliteTensor* operator->() const { return &def(); }

  // These four can be asked of none.
  DataType dtype() const;
  bool is_constant() const { return model != nullptr && (model->StoredBytes(def()) > 0 || def().is_external); }
  bool is_8_bit() const { return dtype() == tensorflow::DT_INT8 || dtype() == tensorflow::DT_UINT8; }
  // Whether it has as many zero points as scales, and each scale is finite and positive.
  bool has_sound_scales() const;

  std::string Describe() const { return DescribeTfliteTensor(*model, subgraph, index); }
  Place place() const;
};

// An operator of a sound model as the file declares it, whether or not a kernel takes it.
struct DeclaredOperator {
  const TfliteModel& model;
  size_t subgraph = 0;
  size_t index = 0;

  const TfliteOperator& def() const { return model.subgraphs[subgraph].operators[index]; }
  const TfliteOpcode& opcode() const { return model.opcodes[def().opcode]; }
  // Empty for a custom or unknown operator.
  std::string_view builtin() const;
  bool IsOneOf(std::initializer_list<std::string_view> builtins) const;
  // None for one that is left out.
  DeclaredTensor Input(size_t position) const;
  DeclaredTensor Output(size_t position) const;

  // "operator 3", "operator 3 of subgraph 1"
  std::string Number() const;
  // "operator 3 (CONV_2D)"
  std::string Describe() const;
  // The name of its first output, or else of its code.
  std::string Subject() const;
  Place place() const;

  static std::vector<DeclaredOperator> AllOf(const TfliteModel& model, size_t subgraph);
  static std::vector<DeclaredOperator> AllOf(const TfliteModel& model);
  static std::vector<DeclaredOperator> AllIn(const Model& model);
};

// The operands of a convolution or a dense layer. All are none for another operator.
struct WeightedOperands {
  explicit WeightedOperands(const DeclaredOperator& op);

  DeclaredTensor input;
  DeclaredTensor weights;
  DeclaredTensor bias;
};

}  // namespace modellint
