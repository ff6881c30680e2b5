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

int64_t AddSizes(int64_t a, int64_t b) {
  int64_t sum = 0;
  return a < 0 || b < 0 || __builtin_add_overflow(a, b, &sum) ? kAnySize : sum;
}

int64_t MultiplySizes(int64_t a, int64_t b) {
  if (a == 0 || b == 0) return 0;
  int64_t product = 0;
  return a < 0 || b < 0 || __builtin_mul_overflow(a, b, &product) ? kAnySize : product;
}

int64_t Product(std::span<const int64_t> sizes) {
  int64_t product = 1;
  for (const int64_t size : sizes) product = MultiplySizes(product, size);
  return product;
}

Dims AnyOfRank(int64_t rank) {
  // One more than the limit is enough for the shape to be dropped.
  Dims dims(static_cast<size_t>(std::clamp<int64_t>(rank, 0, kMaxRank + 1)), kAnySize);
  return dims;
}

Dims Joined(std::span<const int64_t> front, std::span<const int64_t> back) {
  Dims dims(front.begin(), front.end());
  dims.insert(dims.end(), back.begin(), back.end());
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

std::string ValuesText(std::span<const int64_t> values) {
  std::string text = "[";
  for (const int64_t value : values.first(std::min<size_t>(values.size(), kMaxValues))) {
    if (text.size() > 1) text += ", ";
    text += value == kAnyValue ? "?" : std::to_string(value);
  }
  return text + (values.size() > kMaxValues ? ", ...]" : "]");
}

}  // namespace modellint::shapes
