#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/dtype.h"
#include "model/shape.h"
#include "proto/meta_graph.pb.h"

namespace modellint {

// What a signature promises its callers about one input or output.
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
};

TensorSpec SpecOf(const tensorflow::TensorInfo& info);

}  // namespace modellint
