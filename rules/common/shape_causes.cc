#include "rules/common/shape_causes.h"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>
#include <fmt/ranges.h>

#include "rules/common/shared_causes.h"

namespace modellint {

void ShapeCauses::Add(Finding& finding, const Shape& needed, const Shape& held) {
  if (needed.rank() != held.rank() || needed.Elements() <= 0 || held.Elements() <= 0 || needed == held) return;
  Group* group = &transposed_;
  if (!std::equal(needed.dims().rbegin(), needed.dims().rend(), held.dims().begin())) {
    std::set<Sizes> sizes;
    std::set<Sizes> ratios;
    for (size_t i = 0; i < needed.rank(); ++i) {
      const auto [ours, theirs] = Sizes(needed.dims()[i], held.dims()[i]);
      if (ours == theirs) continue;
      sizes.emplace(ours, theirs);
      ratios.emplace(ours / std::gcd(ours, theirs), theirs / std::gcd(ours, theirs));
    }
    if (ratios.size() != 1) return;
    group = &by_ratio_[*ratios.begin()];
    group->sizes.merge(sizes);
  }
  group->findings.push_back(&finding);
  group->shapes.insert(needed.dims());
}

void ShapeCauses::Assign(const Model& model, const std::string& source) const {
  const auto assign = [&](const Group& group, std::string after) {
    // For a single shape, the cause that the findings have says more.
    if (group.shapes.size() < 2 || group.findings.size() < kManyFaults) return;
    const auto cause = CauseIn(model, {.things = "tensors", .after = std::move(after)});
    for (Finding* finding : group.findings) finding->Because(cause);
  };
  assign(transposed_, " are transposed in " + source);
  for (const auto& [ratio, group] : by_ratio_) {
    constexpr size_t kSizesShown = 4;
    std::vector<std::string> sizes;
    for (const auto& [ours, theirs] : group.sizes) {
      if (sizes.size() <= kSizesShown)
        sizes.push_back(sizes.size() < kSizesShown ? fmt::format("{} for {}", theirs, ours) : "and so on");
    }
    assign(group, fmt::format(" have other sizes in {}: it has {}", source, fmt::join(sizes, ", ")));
  }
}

}  // namespace modellint
