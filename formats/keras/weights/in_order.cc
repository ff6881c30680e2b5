#include <algorithm>
#include <functional>
#include <map>

#include <fmt/core.h>

#include "base/text.h"
#include "formats/keras/weights/comparison.h"
#include "formats/keras/weights/datasets.h"
#include "formats/keras/weights/flat_weights.h"
#include "formats/keras/weights/paths.h"

namespace modellint {
namespace {

struct WeightedLayer {
  const KerasLayer* layer;
  std::vector<FlatWeight> weights;
};

// The index of the first that cannot be assigned, or their number.
size_t FirstMisfit(const std::vector<FlatWeight>& weights, const StoredLayer& stored) {
  size_t i = 0;
  while (i < weights.size() && WhyNotAssignable(*stored.weights[i], weights[i].variable->shape).empty()) ++i;
  return i;
}

// The trained ones come first. Releases of Keras 2 differ in this, and in whether they save that a model is frozen.
std::vector<FlatWeight> InStoredOrder(const std::vector<FlatWeight>& by_layer, const StoredLayer& stored,
                                      const KerasLoader& loader) {
  std::vector<FlatWeight> trained_first = by_layer;
  std::stable_partition(trained_first.begin(), trained_first.end(), std::mem_fn(&FlatWeight::IsTrained));
  const auto fits = [&](const std::vector<FlatWeight>& weights) {
    return FirstMisfit(weights, stored) == weights.size();
  };
  if (loader.is_keras3() || fits(trained_first)) return trained_first;
  std::vector<FlatWeight> unfrozen = by_layer;
  std::stable_partition(unfrozen.begin(), unfrozen.end(),
                        [](const FlatWeight& weight) { return weight.variable->trainable; });
  if (fits(unfrozen)) return unfrozen;
  return fits(by_layer) ? by_layer : trained_first;
}

void CompareStoredLayer(const WeightedLayer& wanted, const StoredLayer& stored, KerasLoader& loader,
                        StoredVariables& names) {
  const KerasLayer& layer = *wanted.layer;
  const std::string whose =
      stored.name == layer.name ? "" : fmt::format("; by their order it gets the weights of '{}'", stored.name);
  if (wanted.weights.size() != stored.weights.size()) {
    return loader.Report(KerasFault::kWeightCount, layer.name,
                         fmt::format("{} needs {}, but the file has {}{}", layer.Describe(),
                                     Counted(std::ssize(wanted.weights), "weight"), stored.weights.size(), whose));
  }
  const std::vector<FlatWeight> weights = InStoredOrder(wanted.weights, stored, loader);
  const size_t misfit = FirstMisfit(weights, stored);
  for (size_t i = 0; i < misfit; ++i) {
    const KerasLayer& owner = *weights[i].layer;
    names.emplace(stored.weights[i], StoredVariable{VariableName(owner, *weights[i].variable), owner.scope});
  }
  if (misfit == weights.size()) return;
  const std::string name = VariableName(*weights[misfit].layer, *weights[misfit].variable);
  loader.Report(KerasFault::kWeightShape, name,
                fmt::format("weight '{}' {}{}", name,
                            WhyNotAssignable(*stored.weights[misfit], weights[misfit].variable->shape), whose));
}

void ReportLayerCount(const std::vector<WeightedLayer>& wanted, const std::vector<StoredLayer>& stored,
                      KerasLoader& loader) {
  const auto [layer, other] = std::ranges::mismatch(
      wanted, stored, {}, [](const WeightedLayer& it) -> const std::string& { return it.layer->name; },
      &StoredLayer::name);
  const std::string first = wanted.size() > stored.size() ? fmt::format("none for '{}'", layer->layer->name)
                                                          : fmt::format("also for '{}'", other->name);
  loader.Report(KerasFault::kWeightCount, "layers",
                fmt::format("the config has {} with weights, but the file has weights for {}, and {}",
                            Counted(std::ssize(wanted), "layer"), stored.size(), first));
}

std::optional<std::vector<const Hdf5Node*>> ListedWeights(const Hdf5File& file, const Hdf5Node& group,
                                                          const std::string& layer, KerasLoader& loader) {
  std::vector<const Hdf5Node*> weights;
  for (const std::string& name : ListedNames(group, "weight_names")) {
    weights.push_back(file.Find(name, &group));
    if (weights.back() != nullptr) continue;
    loader.Report(KerasFault::kWeightCount, layer,
                  fmt::format("the file lists the weight '{}' of '{}', but does not hold it", name, layer));
    return std::nullopt;
  }
  return weights;
}

}  // namespace

const Hdf5Node* OrderedWeightsIn(const Hdf5File& file) {
  const Hdf5Node& root = file.root();
  const bool is_bare = root.Attribute("layer_names") != nullptr || root.Attribute("layer_names0") != nullptr;
  return is_bare && root.Attribute("model_config") == nullptr ? &root : file.Find("model_weights");
}

std::optional<std::vector<StoredLayer>> ReadOrderedWeights(const Hdf5File& file, const Hdf5Node& group,
                                                           KerasLoader& loader) {
  if (group.kind == Hdf5Node::Kind::kExternalLink) return std::nullopt;
  std::vector<StoredLayer> layers;
  size_t listed = 0;
  for (const std::string& name : ListedNames(group, "layer_names")) {
    const Hdf5Node* layer = file.Find(name, &group);
    if (layer == nullptr) {
      loader.Report(KerasFault::kWeightCount, name,
                    fmt::format("the file lists the layer '{}', but has no group of weights for it", name));
    }
    if (layer == nullptr || layer->kind == Hdf5Node::Kind::kExternalLink) return std::nullopt;
    auto weights = ListedWeights(file, *layer, name, loader);
    if (!weights) return std::nullopt;
    // Lists that repeat each other's names would otherwise take the square of their size.
    listed += weights->size();
    if (listed > 100 * file.nodes().size()) {
      loader.Report(KerasFault::kWeightCount, "layers", "the file lists far more weights than it holds");
      return std::nullopt;
    }
    if (!weights->empty()) layers.push_back({name, std::move(*weights)});
  }
  return layers;
}

StoredVariables CompareWeightsInOrder(const KerasLayer& model, const Hdf5File& file, KerasLoader& loader) {
  const Hdf5Node* group = OrderedWeightsIn(file);
  if (group == nullptr) {
    loader.Report(KerasFault::kWeightCount, "model_weights", "the file has a config, but no group 'model_weights'");
    return {};
  }
  const std::optional<std::vector<StoredLayer>> stored = ReadOrderedWeights(file, *group, loader);
  if (!stored || !model.IsModel()) return {};
  if (const Hdf5Node* own = group->Child("top_level_model_weights");
      own != nullptr && loader.is_keras3() && !ListedNames(*own, "weight_names").empty()) {
    loader.Report(KerasFault::kWeightCount, model.name,
                  fmt::format("the file has weights of {} itself, which its config cannot make", model.Describe()));
  }
  std::vector<WeightedLayer> wanted;
  bool are_all_known = true;
  for (const KerasLayer* layer : SublayersOf(model)) {
    std::optional<std::vector<FlatWeight>> weights = FlatWeightsOf(*layer);
    are_all_known = are_all_known && weights;
    if (weights && !weights->empty()) wanted.push_back({layer, std::move(*weights)});
  }
  StoredVariables names;
  if (are_all_known ? wanted.size() != stored->size() : wanted.size() > stored->size()) {
    ReportLayerCount(wanted, *stored, loader);
    return names;
  }
  // An unknown layer may or may not take a place in the order, so the names then have to pair the rest.
  std::map<std::string_view, const StoredLayer*> by_name;
  for (const StoredLayer& layer : *stored) by_name.emplace(layer.name, &layer);
  for (size_t i = 0; i < wanted.size(); ++i) {
    const StoredLayer* layer = are_all_known ? &(*stored)[i] : by_name[wanted[i].layer->name];
    if (layer != nullptr) CompareStoredLayer(wanted[i], *layer, loader, names);
    // Once the order is off, all later layers are.
    if (layer != nullptr && loader.has_errors() && layer->name != wanted[i].layer->name) break;
  }
  return names;
}

}  // namespace modellint
