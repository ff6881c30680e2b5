#include "formats/tensorflow/checkpoint/tiling.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <numeric>

#include "model/shape.h"

namespace modellint {
namespace {

using SliceIds = std::vector<size_t>;
using OverlapPair = std::optional<Tiling::Pair>;

// A stable radix sort, which takes linear time. No position is negative.
template <typename Item>
void SortByPosition(std::vector<Item>& items, int64_t Item::*position) {
  constexpr size_t kFewItems = 256;
  constexpr unsigned kDigitBits = 8;
  if (items.size() <= kFewItems) {
    std::ranges::stable_sort(items, {}, position);
    return;
  }
  uint64_t used_bits = 0;
  for (const Item& item : items) used_bits |= static_cast<uint64_t>(item.*position);
  std::vector<Item> sorted(items.size());
  for (unsigned shift = 0; shift < 64 && used_bits >> shift != 0; shift += kDigitBits) {
    const auto digit_of = [&](const Item& item) { return static_cast<uint8_t>(item.*position >> shift); };
    std::array<size_t, size_t{1} << kDigitBits> places{};
    for (const Item& item : items) ++places[digit_of(item)];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), size_t{0});
    for (const Item& item : items) sorted[places[digit_of(item)]++] = item;
    items.swap(sorted);
  }
}

// Slices that differ along one or two axes are swept. Others are first halved by planes.
class OverlapSearch {
 public:
  explicit OverlapSearch(const Tiling& tiling) : tiling_(tiling) {}

  Result<OverlapPair> Run() {
    SliceIds all(tiling_.size());
    std::iota(all.begin(), all.end(), size_t{0});
    pending_.push_back(std::move(all));
    while (!pending_.empty() && steps_ <= kMaxOverlapSteps) {
      const SliceIds slices = std::move(pending_.back());
      pending_.pop_back();
      if (const OverlapPair pair = Search(slices)) return OverlapPair(std::minmax(pair->first, pair->second));
    }
    if (steps_ > kMaxOverlapSteps) return Fail("they are too entangled to compare in {} steps", kMaxOverlapSteps);
    return OverlapPair();
  }

 private:
  struct Plane {
    size_t axis = 0;
    int64_t at = 0;
    size_t larger_side = 0;
  };

  OverlapPair Search(const SliceIds& slices) {
    constexpr size_t kFewSlices = 8;
    if (slices.size() < 2) return std::nullopt;
    const std::vector<size_t> axes = SeparatingAxes(slices);
    if (axes.empty()) return Tiling::Pair(slices[0], slices[1]);
    if (axes.size() == 1) return SweepLine(slices, axes[0]);
    if (axes.size() == 2) return SweepPlane(slices, axes[0], axes[1]);
    if (slices.size() > kFewSlices && Halve(slices, axes)) return std::nullopt;
    return ComparePairs(slices, axes);
  }

  // An axis on which all the slices share a point cannot keep any two apart.
  std::vector<size_t> SeparatingAxes(const SliceIds& slices) const {
    std::vector<size_t> axes;
    for (size_t axis = 0; axis < tiling_.rank(); ++axis) {
      int64_t start = 0;
      int64_t end = tiling_.End(slices.front(), axis);
      for (const size_t slice : slices) {
        start = std::max(start, tiling_.Start(slice, axis));
        end = std::min(end, tiling_.End(slice, axis));
      }
      if (start >= end) axes.push_back(axis);
    }
    return axes;
  }

  // The sweeps sort copies of what they compare, since many slices fit no cache.
  OverlapPair SweepLine(const SliceIds& slices, size_t axis) const {
    struct Span {
      int64_t start;
      int64_t end;
      size_t slice;
    };
    std::vector<Span> spans;
    spans.reserve(slices.size());
    for (const size_t slice : slices) spans.push_back({tiling_.Start(slice, axis), tiling_.End(slice, axis), slice});
    SortByPosition(spans, &Span::start);
    for (size_t i = 1; i < spans.size(); ++i) {
      if (spans[i].start < spans[i - 1].end) return {{spans[i - 1].slice, spans[i].slice}};
    }
    return std::nullopt;
  }

  // Until an overlap is found, the slices that cross the sweep line are disjoint along it: a new one can only meet its
  // two neighbours.
  OverlapPair SweepPlane(const SliceIds& slices, size_t along, size_t across) const {
    struct Event {
      int64_t position;
      int64_t start;  // Across.
      int64_t end;
      size_t slice;
      bool enters;
    };
    std::vector<Event> events;
    events.reserve(2 * slices.size());
    // At one position, ends come before starts.
    for (const bool enters : {false, true}) {
      for (const size_t slice : slices) {
        events.push_back({enters ? tiling_.Start(slice, along) : tiling_.End(slice, along),
                          tiling_.Start(slice, across), tiling_.End(slice, across), slice, enters});
      }
    }
    SortByPosition(events, &Event::position);
    std::map<int64_t, const Event*> crossing;
    for (const Event& event : events) {
      const auto next = crossing.lower_bound(event.start);
      if (!event.enters) {
        crossing.erase(next);
        continue;
      }
      if (next != crossing.end() && next->first < event.end) return {{next->second->slice, event.slice}};
      if (next != crossing.begin() && std::prev(next)->second->end > event.start)
        return {{std::prev(next)->second->slice, event.slice}};
      crossing.emplace_hint(next, event.start, &event);
    }
    return std::nullopt;
  }

  Plane BestPlane(const SliceIds& slices, size_t axis) const {
    std::vector<int64_t> starts;
    std::vector<int64_t> ends;
    for (const size_t slice : slices) {
      starts.push_back(tiling_.Start(slice, axis));
      ends.push_back(tiling_.End(slice, axis));
    }
    std::ranges::sort(starts);
    std::ranges::sort(ends);
    Plane best{.larger_side = slices.size()};
    size_t ended = 0;
    for (size_t before = 1; before < starts.size(); ++before) {
      if (starts[before] == starts[before - 1]) continue;
      while (ends[ended] <= starts[before]) ++ended;
      const size_t larger_side = std::max(before, slices.size() - ended);
      if (larger_side < best.larger_side) best = {axis, starts[before], larger_side};
    }
    return best;
  }

  // Queues the two sides of the most even plane, if there is a useful one. A slice that it cuts goes to both.
  bool Halve(const SliceIds& slices, const std::vector<size_t>& axes) {
    Plane best{.larger_side = slices.size()};
    for (const size_t axis : axes) {
      steps_ += static_cast<int64_t>(slices.size());
      if (const Plane plane = BestPlane(slices, axis); plane.larger_side < best.larger_side) best = plane;
      if (3 * best.larger_side <= 2 * slices.size()) break;
    }
    if (8 * best.larger_side > 7 * slices.size()) return false;
    SliceIds low;
    SliceIds high;
    for (const size_t slice : slices) {
      if (tiling_.Start(slice, best.axis) < best.at) low.push_back(slice);
      if (tiling_.End(slice, best.axis) > best.at) high.push_back(slice);
    }
    pending_.push_back(std::move(high));
    pending_.push_back(std::move(low));
    return true;
  }

  OverlapPair ComparePairs(const SliceIds& slices, const std::vector<size_t>& axes) {
    for (size_t i = 1; i < slices.size() && steps_ <= kMaxOverlapSteps; ++i) {
      for (const size_t other : std::span(slices).first(i)) {
        const auto meet = [&](size_t axis) {
          ++steps_;
          return tiling_.Start(slices[i], axis) < tiling_.End(other, axis) &&
                 tiling_.Start(other, axis) < tiling_.End(slices[i], axis);
        };
        if (std::ranges::all_of(axes, meet)) return {{other, slices[i]}};
      }
    }
    return std::nullopt;
  }

  const Tiling& tiling_;
  std::vector<SliceIds> pending_;
  int64_t steps_ = 0;
};

}  // namespace

void Tiling::Add(std::span<const Extent> extents) {
  for (size_t axis = 0; axis < rank(); ++axis) {
    extents_.push_back({extents[axis].start, extents[axis].LengthIn(full_dims_[axis])});
  }
  ++size_;
}

Result<std::optional<Tiling::Pair>> Tiling::FindOverlap() const {
  if (ElementCount(full_dims_) == 0) return OverlapPair();
  return OverlapSearch(*this).Run();
}

std::vector<Extent> Tiling::Intersection(Pair pair) const {
  std::vector<Extent> shared;
  for (size_t axis = 0; axis < rank(); ++axis) {
    const int64_t start = std::max(Start(pair.first, axis), Start(pair.second, axis));
    shared.push_back({start, std::min(End(pair.first, axis), End(pair.second, axis)) - start});
  }
  return shared;
}

int64_t Tiling::Volume(size_t slice, size_t first_axis) const {
  int64_t volume = 1;
  for (size_t axis = first_axis; axis < rank(); ++axis) volume *= Length(slice, axis);
  return volume;
}

int64_t Tiling::CoveredElements() const {
  if (ElementCount(full_dims_) == 0) return 0;
  int64_t covered = 0;
  for (size_t slice = 0; slice < size_; ++slice) covered += Volume(slice, 0);
  return covered;
}

// The first range of the axis, between two edges of slices, in which they do not fill the cross-section.
Extent Tiling::FirstThinRange(std::span<const size_t> slices, size_t axis) const {
  struct Edge {
    int64_t at;
    int64_t change;
  };
  std::vector<Edge> edges = {{0, 0}, {full_dims_[axis], 0}};
  edges.reserve(2 * slices.size() + 2);
  for (const size_t slice : slices) {
    edges.push_back({Start(slice, axis), Volume(slice, axis + 1)});
    edges.push_back({End(slice, axis), -Volume(slice, axis + 1)});
  }
  SortByPosition(edges, &Edge::at);
  const int64_t section = ElementCount(full_dims_.subspan(axis + 1)).value_or(0);
  int64_t covered = 0;
  for (size_t i = 0; i + 1 < edges.size(); ++i) {
    covered += edges[i].change;
    if (covered < section && edges[i + 1].at > edges[i].at) return {edges[i].at, edges[i + 1].at - edges[i].at};
  }
  return {};
}

std::optional<std::vector<Extent>> Tiling::FindGap() const {
  if (CoveredElements() == ElementCount(full_dims_)) return std::nullopt;
  SliceIds slices(size_);
  std::iota(slices.begin(), slices.end(), size_t{0});
  std::vector<Extent> gap;
  for (size_t axis = 0; axis < rank(); ++axis) {
    gap.push_back(FirstThinRange(slices, axis));
    const int64_t at = gap.back().start;
    std::erase_if(slices, [&](size_t slice) { return at < Start(slice, axis) || at >= End(slice, axis); });
  }
  return gap;
}

}  // namespace modellint
