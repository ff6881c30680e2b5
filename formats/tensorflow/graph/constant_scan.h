#pragma once

#include <optional>
#include <vector>

#include "formats/tensorflow/graph/graph.h"
#include "model/file_fault.h"
#include "model/model.h"
#include "model/value_scan.h"

namespace modellint {

// Scans the floating-point Const nodes that store more than one value, unless the model's options forbid it.
// For Model::Derived.
class ConstantScan {
 public:
  struct Entry {
    const Node* node;
    const tensorflow::TensorProto* tensor;
    ValueScan scan;
  };

  explicit ConstantScan(const Model& model);

  // Those that hold a NaN or an infinity, in the file's order.
  const std::vector<Entry>& not_finite() const { return entries_; }
  // Set if content that was left in the file could not be read.
  const std::optional<FileFault>& file_fault() const { return file_fault_; }

 private:
  std::vector<Entry> entries_;
  std::optional<FileFault> file_fault_;
};

}  // namespace modellint
