#include "model/weights/tensor_pairs.h"

#include <algorithm>
#include <functional>
#include <map>
#include <string_view>

namespace modellint {
namespace {

using TensorList = std::deque<TensorEntry>;

TensorList DistinctWeightsOf(const Model& model) {
  TensorList tensors;
  model.ForEachTensor(TensorChoice::kWeights, [&](const TensorEntry& tensor) {
    if (!tensor.is_bookkeeping && tensor.role != TensorRole::kCopy) tensors.push_back(tensor);
  });
  return tensors;
}

// Tensors that share a name are paired in their order.
template <typename NameOf>
std::vector<TensorPair> PairTensorsBy(const TensorList& before, const TensorList& after, NameOf name_of) {
  std::multimap<std::string_view, const TensorEntry*> waiting;
  for (const TensorEntry& tensor : before) waiting.emplace(std::invoke(name_of, tensor), &tensor);
  std::vector<TensorPair> pairs;
  for (const TensorEntry& tensor : after) {
    const std::string_view name = std::invoke(name_of, tensor);
    const auto old = waiting.lower_bound(name);
    pairs.push_back({old != waiting.end() && old->first == name ? waiting.extract(old).mapped() : nullptr, &tensor});
  }
  for (const auto& [name, tensor] : waiting) pairs.push_back({tensor, nullptr});
  return pairs;
}

}  // namespace

// Keys go by position, which a new layer shifts. Names that Keras numbers shift when one process builds a second model.
// So the way that pairs more tensors is taken.
TensorPairs::TensorPairs(const Model& model)
    : before_(DistinctWeightsOf(*model.previous())),
      after_(DistinctWeightsOf(model)),
      pairs_(PairTensorsBy(before_, after_, &TensorEntry::Label)) {
  std::vector<TensorPair> by_key = PairTensorsBy(before_, after_, &TensorEntry::name);
  if (std::ranges::count_if(by_key, &TensorPair::IsOfOneForm) > std::ranges::count_if(pairs_, &TensorPair::IsOfOneForm))
    pairs_ = std::move(by_key);
}

}  // namespace modellint
