#include "formats/tensorflow/shapes/facts.h"

#include <algorithm>

#include <fmt/core.h>

#include "model/shape.h"

namespace modellint::shapes {

size_t Pool::Hash::operator()(const std::vector<int64_t>& list) const {
  size_t hash = list.size();
  for (const int64_t item : list) hash = MixHash(hash, static_cast<size_t>(item));
  return hash;
}

const std::vector<int64_t>* Pool::Intern(const std::vector<int64_t>& list) {
  // Neighbouring nodes mostly have one shape.
  if (latest_ == nullptr || *latest_ != list) latest_ = &*lists_.insert(list).first;
  return latest_;
}

const Dims* Pool::Intern(const tensorflow::TensorShapeProto& proto) {
  if (proto.unknown_rank() || !MalformationOf(proto).empty()) return nullptr;
  scratch_.clear();
  for (const auto& dim : proto.dim()) scratch_.push_back(dim.size());
  return Intern(scratch_);
}

const Dims* Pool::Merge(const Dims* a, const Dims* b) {
  if (a == nullptr) return b;
  if (b == nullptr || a == b) return a;
  scratch_ = *a;
  for (size_t i = 0; i < scratch_.size(); ++i) scratch_[i] = std::max(scratch_[i], (*b)[i]);
  return Intern(scratch_);
}

const Dims* Pool::Relax(const Dims* a, const Dims* b) {
  if (a == b) return a;
  if (a == nullptr || b == nullptr || a->size() != b->size()) return nullptr;
  scratch_ = *a;
  for (size_t i = 0; i < scratch_.size(); ++i) {
    if (scratch_[i] != (*b)[i]) scratch_[i] = kAnySize;
  }
  return Intern(scratch_);
}

Fact Pool::Relax(const Fact& a, const Fact& b) {
  return {.dims = Relax(a.dims, b.dims),
          .values = a.dims == b.dims && a.values == b.values ? a.values : nullptr,
          .content = Relax(a.content, b.content),
          .held = a.held == b.held ? a.held : HeldTypes{}};
}

bool Compatible(const Dims* a, const Dims* b) {
  if (a == b || a == nullptr || b == nullptr) return true;
  return std::ranges::equal(*a, *b, [](int64_t x, int64_t y) { return Compatible(x, y); });
}

Dims AnyOfRank(int64_t rank) {
  // One more than the limit is enough for the shape to be dropped.
  Dims dims(static_cast<size_t>(std::clamp<int64_t>(rank, 0, kMaxRank + 1)), kAnySize);
  return dims;
}

std::string MalformationOf(const tensorflow::TensorShapeProto& proto) {
  if (proto.unknown_rank() && proto.dim_size() > 0) return "lists dimensions although its rank is marked as unknown";
  if (proto.dim_size() > kMaxRank)
    return fmt::format("has {} dimensions, but the limit is {}", proto.dim_size(), kMaxRank);
  int64_t elements = 1;
  for (const auto& dim : proto.dim()) {
    if (dim.size() < kAnySize)
      return fmt::format("has a dimension of {}; only -1 stands for an unknown size", dim.size());
    if (dim.size() == kAnySize || elements == kAnySize) {
      elements = kAnySize;
    } else if (__builtin_mul_overflow(elements, dim.size(), &elements)) {
      return "has more than 2^63 - 1 elements";
    }
  }
  return {};
}

std::string ShapeText(const Dims* dims) { return (dims != nullptr ? Shape(*dims) : Shape()).ToString(); }

}  // namespace modellint::shapes
