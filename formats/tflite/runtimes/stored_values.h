#pragma once

#include <optional>
#include <vector>

#include "formats/tflite/runtimes/operator_view.h"
#include "model/file_fault.h"
#include "model/tensor_entry.h"

namespace modellint {

// The bytes that a constant's elements take, without what pads its buffer.
TensorContent StoredContentOf(const DeclaredTensor& tensor);

// The scan of all floating-point constants, also those of one element. A buffer that tensors share is read once.
struct TfliteValueScan {
  explicit TfliteValueScan(const Model& source);

  std::vector<NonFiniteTensor> non_finite;  // Without masks and bounds, whose infinities are meant.
  std::optional<FileFault> fault;
};

}  // namespace modellint
