#include "formats/keras/layers/network.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>

#include <nlohmann/json.hpp>

#include "base/nearest.h"
#include "base/text.h"

namespace modellint {
namespace {

// A call that has been made. An input layer starts with one.
struct MadeCall {
  size_t layer = 0;
  std::vector<size_t> sources{};  // The calls that gave its inputs.
  LayerOutputs outputs{};
};

struct Progress {
  std::vector<size_t> made{};
  std::vector<size_t> waiting{};  // Layers that need its next call.
  int64_t first_index = 0;        // What the config calls its first call.
};

std::vector<const TensorRef*> RefsOf(const SavedCall& call) {
  std::vector<const TensorRef*> refs;
  refs.reserve(call.tensors.size());
  for (const TensorRef& ref : call.tensors) refs.push_back(&ref);
  for (const auto& [keyword, named] : call.named) {
    for (const TensorRef& ref : named) refs.push_back(&ref);
  }
  std::erase_if(refs, [](const TensorRef* ref) { return ref->layer.empty(); });
  return refs;
}

class Network {
 public:
  Network(KerasLayer& model, KerasLoader& loader, const LayerCall::PartCaller& call_layer)
      : model_(model), layers_(model.parts), loader_(loader), call_layer_(call_layer), progress_(layers_.size()) {}

  void Run() {
    if (!IndexLayers() || !CheckRefs()) return;
    std::vector<size_t> ready(layers_.size());
    std::iota(ready.rbegin(), ready.rend(), 0);
    while (!ready.empty()) {
      const size_t layer = ready.back();
      ready.pop_back();
      Advance(layer, ready);
    }
    if (!CheckAllCalled()) return;
    const std::vector<size_t> inputs = ResolvePorts(model_.inputs, model_.input_shapes);
    const std::vector<size_t> outputs = ResolvePorts(model_.outputs, model_.output_shapes.emplace());
    if (!is_broken_) OrderLayers(inputs, outputs);
    if (!is_broken_) HaveUniqueNames(model_, loader_);
  }

 private:
  void Report(KerasFault kind, std::string_view subject, std::string message,
              std::string help = "the config was edited or damaged; save the model again") {
    is_broken_ = true;
    loader_.Report(kind, std::string(subject), std::move(message), std::move(help));
  }

  bool IndexLayers() {
    for (size_t i = 0; i < layers_.size(); ++i) {
      const auto [entry, is_new] = by_key_.try_emplace(layers_[i].key, i);
      if (!is_new && !layers_[entry->second].calls.empty()) {
        Report(KerasFault::kDuplicate, layers_[i].key,
               fmt::format("{} has two layers named '{}'", model_.Describe(), layers_[i].key));
      }
      entry->second = i;
      if (!layers_[i].IsInput()) continue;
      layers_[i].variables.emplace();
      progress_[i].made.push_back(made_.size());
      made_.push_back({i, {}, std::vector{InputLayerShape(layers_[i])}});
    }
    // Keras 2 counts an inner model's own graph as its first call, unless it had no inputs of its own.
    for (size_t i = 0; i < layers_.size(); ++i)
      progress_[i].first_index = !loader_.is_keras3() && layers_[i].IsModel() ? 1 : 0;
    ForEachRef([&](const TensorRef& ref, const KerasLayer* /*user*/) {
      if (ref.call == 0 && by_key_.contains(ref.layer)) progress_[by_key_[ref.layer]].first_index = 0;
    });
    return !is_broken_;
  }

  // The user is null for the model's own inputs and outputs.
  void ForEachRef(const std::function<void(const TensorRef&, const KerasLayer* user)>& visit) const {
    for (const KerasLayer& layer : layers_) {
      for (const SavedCall& call : layer.calls) {
        for (const TensorRef* ref : RefsOf(call)) visit(*ref, &layer);
      }
    }
    for (const TensorRef& ref : model_.inputs) visit(ref, nullptr);
    for (const TensorRef& ref : model_.outputs) visit(ref, nullptr);
  }

  int64_t CallCount(size_t layer) const {
    return std::ssize(layers_[layer].calls) + (layers_[layer].IsInput() ? 1 : 0);
  }

  // Among the layer's calls, as Python indexes them.
  int64_t CallIndex(const TensorRef& ref, bool is_port) const {
    const size_t layer = by_key_.at(ref.layer);
    if (!loader_.is_keras3() && layers_[layer].IsInput()) return 0;
    const bool is_shifted = is_port && loader_.is_keras3() && layers_[layer].kind == KerasLayer::Kind::kFunctional;
    const int64_t index = ref.call - (is_shifted ? 1 : progress_[layer].first_index);
    return index < 0 ? index + CallCount(layer) : index;
  }

  bool CheckRefs() {
    ForEachRef([&](const TensorRef& ref, const KerasLayer* user) {
      const auto who = [&] { return (user != nullptr ? *user : model_).Describe(); };
      const auto found = by_key_.find(ref.layer);
      if (found == by_key_.end()) {
        const std::string hint = is_broken_ ? "" : DidYouMean(ref.layer, layers_, &KerasLayer::key);
        return Report(KerasFault::kDangling, ref.layer,
                      fmt::format("{} uses '{}', which is no layer of the model{}", who(), ref.layer, hint));
      }
      const int64_t index = CallIndex(ref, user == nullptr);
      const int64_t count = CallCount(found->second);
      // A layer that two models share also counts its calls in the other.
      if ((index >= 0 && index < count) || layers_[found->second].is_shared) return;
      std::string message =
          fmt::format("{} uses call {} of '{}', which has {}", who(), ref.call, ref.layer, Counted(count, "call"));
      if (!layers_[found->second].IsModel() || !loader_.writer().starts_with('2') || !loader_.is_keras3()) {
        return Report(KerasFault::kDangling, ref.layer, message);
      }
      Report(KerasFault::kDangling, ref.layer,
             message + "; Keras 2 counts the calls of an inner model from 1, and Keras 3 from 0",
             "load it with Keras 2 (the package tf-keras); Keras 3.5 to 3.13 hang on it");
    });
    return !is_broken_;
  }

  std::optional<size_t> MadeCallOf(const TensorRef& ref, bool is_port) const {
    const size_t layer = by_key_.at(ref.layer);
    const auto index =
        static_cast<size_t>(std::max<int64_t>(std::min(CallIndex(ref, is_port), CallCount(layer) - 1), 0));
    return index < progress_[layer].made.size() ? std::optional(progress_[layer].made[index]) : std::nullopt;
  }

  Shape ShapeOf(const TensorRef& ref, const KerasLayer& user, bool is_port) {
    const std::optional<size_t> call = ref.layer.empty() ? std::nullopt : MadeCallOf(ref, is_port);
    if (!call || !made_[*call].outputs) return {};
    const std::vector<Shape>& outputs = *made_[*call].outputs;
    const int64_t index = ref.output < 0 ? ref.output + std::ssize(outputs) : ref.output;
    if (index >= 0 && index < std::ssize(outputs)) return outputs[static_cast<size_t>(index)];
    Report(KerasFault::kDangling, ref.layer,
           fmt::format("{} uses output {} of '{}', which has {}", user.Describe(), ref.output, ref.layer,
                       Counted(std::ssize(outputs), "output")));
    return {};
  }

  // Null if it can be made.
  const TensorRef* FirstMissing(const SavedCall& call) const {
    const std::vector<const TensorRef*> refs = RefsOf(call);
    const auto missing =
        std::find_if(refs.rbegin(), refs.rend(), [&](const TensorRef* ref) { return !MadeCallOf(*ref, false); });
    return missing != refs.rend() ? *missing : nullptr;
  }

  void Advance(size_t index, std::vector<size_t>& ready) {
    KerasLayer& layer = layers_[index];
    Progress& progress = progress_[index];
    while (progress.made.size() < layer.calls.size()) {
      const SavedCall& call = layer.calls[progress.made.size()];
      if (const TensorRef* missing = FirstMissing(call))
        return progress_[by_key_.at(missing->layer)].waiting.push_back(index);
      LayerInputs inputs{.is_list = call.starts_with_list, .saved = &call};
      for (const TensorRef& ref : call.tensors) inputs.tensors.push_back(ShapeOf(ref, layer, false));
      for (const auto& [keyword, refs] : call.named) {
        for (const TensorRef& ref : refs) inputs.named[keyword].push_back(ShapeOf(ref, layer, false));
      }
      MadeCall made{index, {}, call_layer_(layer, inputs)};
      for (const TensorRef* ref : RefsOf(call)) made.sources.push_back(MadeCallOf(*ref, false).value_or(0));
      progress.made.push_back(made_.size());
      made_.push_back(std::move(made));
      ready.insert(ready.end(), progress.waiting.begin(), progress.waiting.end());
      progress.waiting.clear();
    }
  }

  bool IsStuck(size_t layer) const { return progress_[layer].made.size() < layers_[layer].calls.size(); }

  bool CheckAllCalled() {
    size_t layer = 0;
    while (layer < layers_.size() && !IsStuck(layer)) ++layer;
    if (layer == layers_.size()) return true;
    // What it waits for leads into the cycle.
    for (std::set<size_t> seen; IsStuck(layer) && seen.insert(layer).second;) {
      layer = by_key_.at(FirstMissing(layers_[layer].calls[progress_[layer].made.size()])->layer);
    }
    Report(KerasFault::kCycle, layers_[layer].name,
           fmt::format("{} depends on its own output", layers_[layer].Describe()));
    return false;
  }

  std::vector<size_t> ResolvePorts(const std::vector<TensorRef>& ports, std::vector<Shape>& shapes) {
    std::vector<size_t> calls;
    for (const TensorRef& port : ports) {
      shapes.push_back(ShapeOf(port, model_, true));
      if (const std::optional<size_t> call = MadeCallOf(port, true)) calls.push_back(*call);
    }
    return calls;
  }

  // The calls that the outputs need, each after its sources, and the layers in the order in which they are first met.
  std::vector<size_t> WalkBack(const std::set<size_t>& inputs, const std::vector<size_t>& outputs,
                               std::vector<size_t>& met) const {
    std::vector<size_t> finished;
    std::vector<bool> seen(made_.size());
    std::vector<bool> is_met(layers_.size());
    std::vector<std::pair<size_t, size_t>> stack;
    const auto enter = [&](size_t call) {
      const size_t layer = made_[call].layer;
      if (seen[call] || (inputs.contains(call) && !layers_[layer].IsInput())) return;
      seen[call] = true;
      if (!is_met[layer]) met.push_back(layer);
      is_met[layer] = true;
      stack.emplace_back(call, 0);
    };
    for (const size_t output : outputs) {
      for (enter(output); !stack.empty();) {
        const auto [call, next] = stack.back();
        if (next < made_[call].sources.size()) {
          ++stack.back().second;
          enter(made_[call].sources[next]);
        } else {
          finished.push_back(call);
          stack.pop_back();
        }
      }
    }
    return finished;
  }

  // Keras 3 sorts them anew, the farthest from the outputs first. Weights are stored in this order.
  void OrderLayers(const std::vector<size_t>& inputs, const std::vector<size_t>& outputs) {
    const std::set<size_t> given(inputs.begin(), inputs.end());
    std::vector<size_t> calls = WalkBack(given, outputs, model_.order);
    std::ranges::reverse(calls);
    std::vector<size_t> call_depth(made_.size());
    std::vector<size_t> layer_depth(layers_.size());
    for (const size_t call : calls) {
      const size_t layer = made_[call].layer;
      if (layers_[layer].IsInput() && !given.contains(call)) {
        Report(KerasFault::kDangling, layers_[layer].name,
               fmt::format("the outputs of {} need '{}', which is not among its inputs", model_.Describe(),
                           layers_[layer].name));
      }
      const size_t depth = layer_depth[layer] = std::max(layer_depth[layer], call_depth[call]);
      for (const size_t source : made_[call].sources) call_depth[source] = std::max(call_depth[source], depth + 1);
    }
    if (loader_.is_keras3()) {
      std::ranges::stable_sort(model_.order, std::greater(), [&](size_t layer) { return layer_depth[layer]; });
    } else {
      model_.order.resize(layers_.size());
      std::iota(model_.order.begin(), model_.order.end(), 0);
    }
  }

  KerasLayer& model_;
  std::vector<KerasLayer>& layers_;
  KerasLoader& loader_;
  const LayerCall::PartCaller& call_layer_;
  std::unordered_map<std::string_view, size_t> by_key_;
  std::vector<Progress> progress_;
  std::vector<MadeCall> made_;
  bool is_broken_ = false;
};

}  // namespace

void RunNetwork(KerasLayer& model, KerasLoader& loader, const LayerCall::PartCaller& call_layer) {
  Network(model, loader, call_layer).Run();
}

bool HaveUniqueNames(const KerasLayer& model, KerasLoader& loader) {
  std::set<std::string_view> names;
  bool are_unique = true;
  for (const size_t index : model.order) {
    const KerasLayer& layer = model.parts[index];
    // Keras makes up a name for a layer without one, and a Sequential model may hold one layer twice.
    const std::string_view name = StringAt(*layer.config, "name");
    if (name.empty() || names.insert(name).second || layer.is_shared) continue;
    are_unique = false;
    loader.Report(KerasFault::kDuplicate, layer.name,
                  fmt::format("{} has two layers named '{}'", model.Describe(), name),
                  "give each layer a name of its own, and save the model again");
  }
  return are_unique;
}

Shape InputLayerShape(const KerasLayer& input) {
  for (const std::string_view key : {"batch_shape", "batch_input_shape"}) {
    const std::optional<Shape> shape = ShapeIn(MemberOf(*input.config, key));
    if (!shape) continue;
    KerasDims dims = shape->dims();
    std::ranges::replace(dims, Shape::kUnknown, kOpenSize);
    return Shape(dims);
  }
  return {};
}

}  // namespace modellint
