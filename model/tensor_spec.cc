#include "model/tensor_spec.h"

namespace modellint {

std::string_view TensorSpec::EncodingName() const {
  if (encoding == Encoding::kDense) return "dense";
  return encoding == Encoding::kSparse ? "sparse" : "composite";
}

std::string TensorSpec::ToString() const {
  if (encoding == Encoding::kComposite && dtype == tensorflow::DT_INVALID) return std::string(kCompositeName);
  return TypeName(dtype) + ShapeText();
}

std::string TensorSpec::ShapeText() const {
  std::string dims = shape.has_rank() ? shape.ToString() : "";
  std::erase(dims, ' ');
  return dims;
}

}  // namespace modellint
