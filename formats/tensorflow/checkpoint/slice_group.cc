#include "formats/tensorflow/checkpoint/slice_group.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "base/text.h"
#include "formats/tensorflow/checkpoint/tiling.h"

namespace modellint {
namespace {

using SliceFault = std::optional<CheckpointFault>;
using SliceFaultKind = CheckpointFault::Kind;

std::string SliceDimsText(std::span<const int64_t> dims) {
  std::string text;
  for (const int64_t dim : dims) text += fmt::format("{}{}", text.empty() ? "" : ", ", dim);
  return "[" + text + "]";
}

struct AxisWords {
  std::string_view one;
  std::string_view many;
  std::string where{};
};

AxisWords WordsForAxis(size_t axis, size_t rank) {
  if (rank == 1) return {"element", "elements"};
  if (axis == 0) return {"row", "rows"};
  if (rank == 2) return {"column", "columns"};
  return {"index", "indices", fmt::format(" in dimension {}", axis)};
}

// "rows 2 to 3", for a positive length.
std::string AxisRangeText(const Extent& extent, const AxisWords& words) {
  if (extent.length == 1) return fmt::format("{} {}{}", words.one, extent.start, words.where);
  if (extent.start < 0) {
    return fmt::format("{} {} to {}{}", words.many, extent.start, extent.start + (extent.length - 1), words.where);
  }
  const uint64_t last = static_cast<uint64_t>(extent.start) + static_cast<uint64_t>(extent.length - 1);
  return fmt::format("{} {} to {}{}", words.many, extent.start, last, words.where);
}

// Names the axes along which the region is less than the whole.
std::string RegionText(std::span<const int64_t> full_dims, std::span<const Extent> region) {
  std::string text;
  for (size_t axis = 0; axis < region.size(); ++axis) {
    if (region[axis].length == full_dims[axis]) continue;
    text += (text.empty() ? "" : ", ") + AxisRangeText(region[axis], WordsForAxis(axis, region.size()));
  }
  return text.empty() ? "all" : text;
}

std::string PartLabel(const SlicePart& part) {
  return part.name.empty() ? SliceText(part.extents) : fmt::format("'{}'", part.name);
}

std::string DescribePart(const SliceGroup& group, const SlicePart& part) {
  return part.name.empty() ? fmt::format("slice {} of '{}'", PartLabel(part), group.name) : "slice " + PartLabel(part);
}

CheckpointFault PartFault(SliceFaultKind kind, const SliceGroup& group, const SlicePart& part, std::string message) {
  Place place = part.message != nullptr ? At(*part.message) : InFile(group.file);
  const bool of_group = part.name.empty() || kind == SliceFaultKind::kSliceGap;
  return {kind, {std::move(place), std::string(of_group ? group.name : part.name), std::move(message)}};
}

SliceFault PartRankFault(const SliceGroup& group, const SlicePart& part) {
  if (part.extents.size() == part.full_dims.size()) return std::nullopt;
  return PartFault(
      SliceFaultKind::kSliceRank, group, part,
      fmt::format("{} has {}, but the whole has the shape {}", DescribePart(group, part),
                  Counted(static_cast<int64_t>(part.extents.size()), "dimension"), SliceDimsText(part.full_dims)));
}

SliceFault PartBoundsFault(const SliceGroup& group, const SlicePart& part) {
  const auto problem = BoundsProblem(group.name, part.full_dims, part.extents, group.allows_whole_extents);
  if (!problem) return std::nullopt;
  return PartFault(SliceFaultKind::kSliceBounds, group, part, fmt::format("slice {} {}", PartLabel(part), *problem));
}

SliceFault PartShapeFault(const SliceGroup& group, const SlicePart& part) {
  const Shape declared(SliceDims(part.full_dims, part.extents).value_or(std::vector<int64_t>()));
  if (declared.CompatibleWith(part.shape)) return std::nullopt;
  return PartFault(
      SliceFaultKind::kSliceShape, group, part,
      fmt::format("{} is declared with the shape {}, but its {} has the shape {}", DescribePart(group, part),
                  declared.ToString(), part.name.empty() ? "stored data" : "variable", part.shape.ToString()));
}

// The part that most others agree with, so that the odd one out gets the blame. Boyer and Moore's majority vote.
template <typename Same>
const SlicePart* MajorityPart(const SliceGroup& group, Same same, bool needs_dtype) {
  const SlicePart* leader = nullptr;
  const SlicePart* first = nullptr;
  size_t lead = 0;
  for (const SlicePart& part : group.parts) {
    if (needs_dtype && part.dtype == tensorflow::DT_INVALID) continue;
    if (first == nullptr) first = &part;
    if (lead == 0) leader = &part;
    lead = same(*leader, part) ? lead + 1 : lead - 1;
  }
  return lead > 0 ? leader : first;
}

SliceFault FullShapeFault(const SliceGroup& group) {
  const auto same = [](const SlicePart& a, const SlicePart& b) { return std::ranges::equal(a.full_dims, b.full_dims); };
  const SlicePart* usual = MajorityPart(group, same, false);
  for (const SlicePart& part : group.parts) {
    if (same(part, *usual)) continue;
    return PartFault(
        SliceFaultKind::kSliceInconsistent, group, part,
        fmt::format("slice {} gives '{}' the shape {}, but slice {} gives it {}", PartLabel(part), group.name,
                    SliceDimsText(part.full_dims), PartLabel(*usual), SliceDimsText(usual->full_dims)));
  }
  return std::nullopt;
}

SliceFault PartDtypeFault(const SliceGroup& group) {
  const auto same = [](const SlicePart& a, const SlicePart& b) { return a.dtype == b.dtype; };
  const SlicePart* usual = group.dtype == tensorflow::DT_INVALID ? MajorityPart(group, same, true) : nullptr;
  const DataType expected = usual != nullptr ? usual->dtype : group.dtype;
  for (const SlicePart& part : group.parts) {
    if (part.dtype == tensorflow::DT_INVALID || part.dtype == expected) continue;
    return PartFault(SliceFaultKind::kSliceInconsistent, group, part,
                     fmt::format("{} is {}, but {} is {}", DescribePart(group, part), TypeName(part.dtype),
                                 usual != nullptr ? DescribePart(group, *usual) : "the whole", TypeName(expected)));
  }
  return std::nullopt;
}

SliceFault OverlapFault(const SliceGroup& group, const Tiling& tiling) {
  const auto overlap = tiling.FindOverlap();
  if (!overlap) {
    return PartFault(
        SliceFaultKind::kSliceOverlap, group, group.parts.front(),
        fmt::format("the {} slices of '{}' may overlap: {}", group.parts.size(), group.name, overlap.error().message));
  }
  const std::optional<Tiling::Pair>& pair = *overlap;
  if (!pair) return std::nullopt;
  const SlicePart& later = group.parts[pair->second];
  return PartFault(SliceFaultKind::kSliceOverlap, group, later,
                   fmt::format("slices {} and {} both cover {} of '{}'", PartLabel(group.parts[pair->first]),
                               PartLabel(later), RegionText(later.full_dims, tiling.Intersection(*pair)), group.name));
}

SliceFault GapFault(const SliceGroup& group, const Tiling& tiling) {
  const SlicePart& first = group.parts.front();
  if (const auto gap = tiling.FindGap()) {
    return PartFault(SliceFaultKind::kSliceGap, group, first,
                     fmt::format("no slice covers {} of '{}': its slices hold {} of its {} elements",
                                 RegionText(first.full_dims, *gap), group.name, tiling.CoveredElements(),
                                 ElementCount(first.full_dims).value_or(0)));
  }
  const auto empty = std::ranges::find(group.parts, false, &SlicePart::has_data);
  if (empty == group.parts.end()) return std::nullopt;
  return PartFault(SliceFaultKind::kSliceGap, group, *empty,
                   fmt::format("{} is listed, but the checkpoint holds no data for it", DescribePart(group, *empty)));
}

}  // namespace

std::optional<std::string> BoundsProblem(std::string_view tensor, std::span<const int64_t> full_dims,
                                         std::span<const Extent> extents, bool allows_whole_extents) {
  if (!ElementCount(full_dims)) {
    return fmt::format("gives '{}' the impossible shape {}", tensor, SliceDimsText(full_dims));
  }
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    const Extent& extent = extents[axis];
    if (extent.FitsIn(full_dims[axis]) && (allows_whole_extents || !extent.whole())) continue;
    const AxisWords words = WordsForAxis(axis, extents.size());
    if (extent.length <= 0) {
      return fmt::format("covers {} {}{} of '{}', but a slice needs at least 1", extent.length, words.many, words.where,
                         tensor);
    }
    if (extent.start < 0) {
      return fmt::format("covers {}, but '{}' starts at {} 0", AxisRangeText(extent, words), tensor, words.one);
    }
    return fmt::format("covers {}, but '{}' has {}", AxisRangeText(extent, words), tensor,
                       Counted(full_dims[axis], words.one, words.many));
  }
  return std::nullopt;
}

std::optional<CheckpointFault> FirstFaultOf(const SliceGroup& group) {
  if (group.parts.empty()) return std::nullopt;
  for (const auto check : {PartRankFault, PartBoundsFault, PartShapeFault}) {
    for (const SlicePart& part : group.parts) {
      if (SliceFault fault = check(group, part)) return fault;
    }
  }
  if (SliceFault fault = FullShapeFault(group)) return fault;
  if (SliceFault fault = PartDtypeFault(group)) return fault;
  Tiling tiling(group.parts.front().full_dims);
  for (const SlicePart& part : group.parts) tiling.Add(part.extents);
  if (SliceFault fault = OverlapFault(group, tiling)) return fault;
  return group.complete ? GapFault(group, tiling) : std::nullopt;
}

}  // namespace modellint
