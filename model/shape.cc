#include "model/shape.h"

#include <algorithm>

namespace modellint {

std::optional<int64_t> ElementCount(std::span<const int64_t> dims) {
  if (std::ranges::any_of(dims, [](int64_t dim) { return dim < 0; })) return std::nullopt;
  if (std::ranges::find(dims, 0) != dims.end()) return 0;
  int64_t count = 1;
  for (const int64_t dim : dims) {
    if (__builtin_mul_overflow(count, dim, &count)) return std::nullopt;
  }
  return count;
}

Shape::Shape(const tensorflow::TensorShapeProto& proto) : has_rank_(!proto.unknown_rank()) {
  if (!has_rank_) return;
  dims_.reserve(proto.dim_size());
  for (const auto& dim : proto.dim()) dims_.push_back(dim.size());
}

bool Shape::CompatibleWith(const Shape& other) const {
  if (!has_rank_ || !other.has_rank_) return true;
  return std::ranges::equal(dims_, other.dims_, [](int64_t a, int64_t b) { return a < 0 || b < 0 || a == b; });
}

std::string Shape::ToString() const {
  if (!has_rank_) return "[...]";
  std::string text = "[";
  for (const int64_t dim : dims_) {
    if (text.size() > 1) text += ", ";
    text += dim == kUnknown ? "?" : std::to_string(dim);
  }
  return text + "]";
}

}  // namespace modellint
