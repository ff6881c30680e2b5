#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/dtype.h"
#include "model/shape.h"

namespace modellint {

// Stands in the place of the dtype for a ragged or other composite tensor, which has none.
inline constexpr std::string_view kCompositeName = "composite";

// What a signature promises its callers about one input or output, or what a policy asks it to promise.
struct TensorSpec {
  enum class Encoding { kDense, kSparse, kComposite };

  Encoding encoding = Encoding::kDense;
  DataType dtype = tensorflow::DT_INVALID;
  Shape shape{};  // Of unknown rank if the signature states none.
  std::vector<TensorSpec> components{};

  // "dense", "sparse", "composite"
  std::string_view EncodingName() const;
  // As policy/signature takes it: "float32[?,4]", "float32[]" for a scalar, "float32" for any shape, or "composite".
  std::string ToString() const;
  // The part in brackets.
  std::string ShapeText() const;
};

}  // namespace modellint
