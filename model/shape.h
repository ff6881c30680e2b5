#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "proto/tensor.pb.h"

namespace modellint {

// The product of the dimensions; nothing if one is negative or the product overflows.
std::optional<int64_t> ElementCount(std::span<const int64_t> dims);

// A tensor's shape, as far as it is known: a negative dimension is unknown, and so may the rank be.
class Shape {
 public:
  static constexpr int64_t kUnknown = -1;

  // Of unknown rank.
  Shape() = default;
  explicit Shape(std::vector<int64_t> dims) : dims_(std::move(dims)), has_rank_(true) {}
  explicit Shape(const tensorflow::TensorShapeProto& proto);
  static Shape Scalar() { return Shape(std::vector<int64_t>{}); }

  bool has_rank() const { return has_rank_; }
  // Empty if the rank is unknown.
  const std::vector<int64_t>& dims() const { return dims_; }
  size_t rank() const { return dims_.size(); }
  bool IsScalar() const { return has_rank_ && dims_.empty(); }
  // Nothing unless the whole shape is known.
  std::optional<int64_t> Elements() const { return has_rank_ ? ElementCount(dims_) : std::nullopt; }

  // Whether one tensor can have both shapes.
  bool CompatibleWith(const Shape& other) const;
  // "[?, 3]", "[]", "[...]".
  std::string ToString() const;

  bool operator==(const Shape& other) const = default;

 private:
  std::vector<int64_t> dims_;
  bool has_rank_ = false;
};

}  // namespace modellint
