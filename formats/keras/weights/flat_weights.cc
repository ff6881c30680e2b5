#include "formats/keras/weights/flat_weights.h"

#include <algorithm>
#include <set>

#include <nlohmann/json.hpp>

#include "formats/keras/weights/paths.h"

namespace modellint {
namespace {

bool CollectWeights(const KerasLayer& layer, bool is_frozen, std::set<std::string_view>& shared,
                    std::vector<FlatWeight>& weights) {
  if (layer.is_shared && !shared.insert(layer.name).second) return true;
  if (!layer.variables || (!layer.variables->empty() && !layer.surely_built)) return false;
  is_frozen = is_frozen || MemberOf(*layer.config, "trainable") == false;
  for (const KerasVariable& variable : *layer.variables) {
    if (!variable.is_borrowed) weights.push_back({&layer, &variable, is_frozen});
  }
  return std::ranges::all_of(SublayersOf(layer),
                             [&](const KerasLayer* part) { return CollectWeights(*part, is_frozen, shared, weights); });
}

}  // namespace

std::optional<std::vector<FlatWeight>> FlatWeightsOf(const KerasLayer& layer) {
  std::set<std::string_view> shared;
  std::vector<FlatWeight> weights;
  return CollectWeights(layer, false, shared, weights) ? std::optional(std::move(weights)) : std::nullopt;
}

}  // namespace modellint
