#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "base/result.h"
#include "formats/tensorflow/checkpoint/extent.h"

namespace modellint {

// Slices that are cut along more than two axes, and that no plane separates, have to be compared in pairs. Past this
// many steps the search gives up. Grids of any size stay far below it.
inline constexpr int64_t kMaxOverlapSteps = 200'000'000;

// Slices of one tensor, as boxes. Each must fit in the tensor, whose elements must be countable.
class Tiling {
 public:
  using Pair = std::pair<size_t, size_t>;

  explicit Tiling(std::span<const int64_t> full_dims) : full_dims_(full_dims) {}

  void Add(std::span<const Extent> extents);

  // The positions of two slices that share an element, the lower first. Fails past kMaxOverlapSteps.
  Result<std::optional<Pair>> FindOverlap() const;
  // The elements that two overlapping slices share.
  std::vector<Extent> Intersection(Pair pair) const;

  // These two are for slices that do not overlap.
  int64_t CoveredElements() const;
  // A box that no slice touches, starting at the first uncovered element.
  std::optional<std::vector<Extent>> FindGap() const;

  size_t size() const { return size_; }
  size_t rank() const { return full_dims_.size(); }
  int64_t Start(size_t slice, size_t axis) const { return extents_[slice * rank() + axis].start; }
  int64_t End(size_t slice, size_t axis) const { return Start(slice, axis) + Length(slice, axis); }

 private:
  int64_t Length(size_t slice, size_t axis) const { return extents_[slice * rank() + axis].length; }
  int64_t Volume(size_t slice, size_t first_axis) const;
  Extent FirstThinRange(std::span<const size_t> slices, size_t axis) const;

  std::span<const int64_t> full_dims_;
  std::vector<Extent> extents_;  // None is whole.
  size_t size_ = 0;
};

}  // namespace modellint
