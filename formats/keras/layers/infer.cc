#include "formats/keras/layers/infer.h"

#include <algorithm>
#include <map>
#include <numeric>

#include <nlohmann/json.hpp>

#include "base/wildcard.h"
#include "formats/keras/config/arguments.h"
#include "formats/keras/layers/layer_call.h"
#include "formats/keras/layers/network.h"
#include "formats/keras/layers/saved_build.h"

namespace modellint {
namespace {

// Inner models that are called many times could otherwise take the square of the config's size. Each input and
// output counts too.
constexpr int64_t kMaxLayerCalls = 1'000'000;

const LayerRow* SearchLayerTables(const KerasLayer& layer) {
  const std::vector<LayerTable> tables = layer.kind == KerasLayer::Kind::kOperation
                                             ? std::vector{ComputingOperations(), ArrayOperations()}
                                             : std::vector{CoreLayers(),      SpatialLayers(),   MergingLayers(),
                                                           RecurrentLayers(), AttentionLayers(), PreprocessingLayers()};
  for (const LayerTable table : tables) {
    for (const LayerRow& row : table) {
      if (MatchesWildcards(row.classes, layer.class_name)) return &row;
    }
  }
  return nullptr;
}

// Quantized weights, low-rank adapters, and activations that are layers.
bool HasOtherVariables(const KerasLayer& layer) {
  const KerasJson& config = *layer.config;
  const KerasJson& dtype = MemberOf(config, "dtype");
  const KerasJson& activation = MemberOf(config, "activation");
  return MatchesWildcards("*_from_*", PolicyNameOf(dtype)) ||
         (dtype.is_object() &&
          !MatchesWildcards("DTypePolicy FloatDTypePolicy Policy", StringAt(dtype, "class_name"))) ||
         IsTruthy(MemberOf(config, "lora_rank")) || StringIn(activation) == "PReLU" ||
         (activation.is_object() &&
          !MatchesWildcards("function __lambda__ ReLU LeakyReLU ELU Softmax", StringAt(activation, "class_name")));
}

std::string ShapesText(const std::vector<Shape>& shapes) {
  std::string text;
  for (const Shape& shape : shapes) text += (text.empty() ? "" : " and ") + ShapeText(shape);
  return text;
}

// A function of the user's own may give another width, as `crelu` does.
bool MayChangeWidth(const KerasJson& activation) {
  if (activation.is_object()) {
    return StringAt(activation, "class_name") == "function" &&
           !MatchesWildcards("keras* tf_keras*", StringAt(activation, "module"));
  }
  static const std::vector<std::string_view> known = WordsInAnyKeras("get:activations");
  const std::string_view name = StringIn(activation);
  return name == "glu" || (!name.empty() && std::ranges::find(known, name) == known.end());
}

bool NeedsOpenSize(const KerasVariable& variable) { return std::ranges::count(variable.shape.dims(), kOpenSize) > 0; }

class LayerInference {
 public:
  explicit LayerInference(KerasLoader& loader) : loader_(loader) {}

  // The model at the top, or an inner one before it is first called.
  void Prepare(KerasLayer& model) {
    if (!model.IsModel() || std::exchange(model.is_built, true)) return;
    model.variables.emplace();
    const bool was_sure = std::exchange(is_sure_, true);
    if (model.kind == KerasLayer::Kind::kFunctional) {
      RunNetwork(model, loader_, [this](KerasLayer& layer, const LayerInputs& inputs) { return Call(layer, inputs); });
    } else {
      PrepareSequential(model);
    }
    is_sure_ = was_sure;
  }

 private:
  void PrepareSequential(KerasLayer& model) {
    model.order.resize(model.parts.size());
    std::iota(model.order.begin(), model.order.end(), 0);
    if (model.parts.empty() && loader_.is_keras3() && IsTruthy(MemberOf(*model.config, "build_input_shape"))) {
      loader_.Report(KerasFault::kBadConfig, model.name, model.Describe() + " was built, but has no layers");
    }
    if (!HaveUniqueNames(model, loader_) || model.parts.empty()) return;
    for (size_t i = 1; i < model.parts.size() && loader_.is_keras3(); ++i) {
      if (!model.parts[i].IsInput()) continue;
      return loader_.Report(
          KerasFault::kBadConfig, model.parts[i].name,
          fmt::format("{} has the input '{}' after its first layer", model.Describe(), model.parts[i].name));
    }
    const std::optional<Shape> input = DeclaredInput(model);
    if (input) model.input_shapes = {*input};
    is_sure_ = input.has_value();
    model.output_shapes = RunChain(model, {{input.value_or(Shape())}});
  }

  std::optional<Shape> DeclaredInput(KerasLayer& model) {
    KerasLayer& first = model.parts.front();
    if (first.IsInput()) return InputLayerShape(first);
    if (std::optional<Shape> shape = ShapeIn(MemberOf(*first.config, "batch_input_shape"))) return shape;
    if (const std::optional<Shape> shape = ShapeIn(MemberOf(*first.config, "input_shape"))) {
      return Shape(JoinDims({{Shape::kUnknown}, shape->dims()}));
    }
    Prepare(first);
    if (first.input_shapes.size() == 1) return first.input_shapes.front();
    return ShapeIn(MemberOf(*model.config, "build_input_shape"));
  }

  LayerOutputs RunChain(KerasLayer& model, LayerInputs inputs) {
    LayerOutputs outputs = inputs.tensors;
    for (KerasLayer& layer : model.parts) {
      if (layer.IsInput()) {
        layer.variables.emplace();
        continue;
      }
      outputs = Call(layer, inputs);
      inputs = {outputs.value_or(std::vector{Shape()})};
      inputs.is_list = inputs.tensors.size() > 1;
    }
    return outputs;
  }

  LayerOutputs Call(KerasLayer& layer, const LayerInputs& inputs) {
    budget_ -= 1 + std::ssize(inputs.tensors) + (layer.output_shapes ? std::ssize(*layer.output_shapes) : 0);
    if (budget_ < 0 || layer.kind == KerasLayer::Kind::kCustom) return std::nullopt;
    if (layer.IsModel()) return CallModel(layer, inputs);
    const auto [entry, is_new] = rows_.try_emplace({layer.kind, layer.class_name});
    if (is_new) entry->second = SearchLayerTables(layer);
    const LayerRow* row = entry->second;
    if (row == nullptr) return std::nullopt;

    if (!layer.is_built && layer.build_config != nullptr) BuildFromSavedShape(layer, *row, inputs);
    LayerCall call = Run(layer, *row, inputs);
    CheckForm(call, *row);
    if (call.refusal.empty() && layer.is_built) CompareWithBuild(layer, call);
    if (!layer.is_built && !layer.is_shared && call.variables && std::ranges::any_of(*call.variables, NeedsOpenSize)) {
      call.Refuse("needs a size that its input {} leaves open", ShapeText(call.Input()));
    }
    if (!call.refusal.empty()) return Refuse(layer, call.refusal);
    if (!layer.is_built || !layer.surely_built) Build(layer, call);
    const KerasJson& activation = MemberOf(*layer.config, "activation");
    if (activation.is_object() && HasOtherVariables(layer)) return std::nullopt;
    if (call.outputs && MayChangeWidth(activation)) call.outputs->assign(call.outputs->size(), Shape());
    return std::move(call.outputs);
  }

  LayerCall Run(KerasLayer& layer, const LayerRow& row, const LayerInputs& inputs) {
    LayerCall call(layer, inputs, loader_,
                   [this](KerasLayer& part, const LayerInputs& given) { return Call(part, given); });
    row.infer(call);
    if (HasOtherVariables(layer)) call.variables.reset();
    return call;
  }

  void Build(KerasLayer& layer, LayerCall& call) const {
    layer.is_built = true;
    layer.surely_built = is_sure_;
    layer.built_for = call.inputs().tensors;
    layer.variables = std::move(call.variables);
  }

  // A wrapper's parts have saved shapes of their own, which come first.
  void BuildFromSavedShape(KerasLayer& layer, const LayerRow& row, const LayerInputs& given) {
    const std::optional<LayerInputs> saved = SavedBuildInputs(layer);
    const bool has_parts = !layer.parts.empty();
    const auto variables = has_parts ? std::nullopt : Run(layer, row, saved.value_or(given)).variables;
    const bool has_variables = variables && !variables->empty();
    if (const std::string why = WhyNoBuildConfig(layer, row, has_variables); !why.empty()) {
      Refuse(layer, why);
    } else if (saved && (has_variables || row.takes == LayerTakes::kOnlyList) &&
               !TryToBuild(layer, row, *saved, given)) {
      Refuse(layer, fmt::format("cannot be built for {}, which its 'build_config' gives", ShapesText(saved->tensors)));
    }
  }

  bool TryToBuild(KerasLayer& layer, const LayerRow& row, LayerInputs saved, const LayerInputs& given) {
    if (!Run(layer, row, saved).refusal.empty()) {
      if (BuildRefuses(layer, row, saved)) return false;
      KerasDims dims = given.tensors.empty() ? KerasDims() : given.tensors.front().dims();
      if (dims.empty() || StringAt(*layer.config, "data_format") == "channels_first") return true;
      dims.back() = saved.tensors.front().dims().empty() ? Shape::kUnknown : saved.tensors.front().dims().back();
      saved.tensors.front() = Shape(dims);
    }
    LayerCall call = Run(layer, row, saved);
    if (!call.refusal.empty() || !call.variables) return true;
    const auto is_open = [](const KerasVariable& variable) {
      return variable.shape.has_rank() && !variable.shape.Elements();
    };
    if (std::ranges::any_of(*call.variables, is_open)) return false;
    const bool was_sure = std::exchange(is_sure_, true);
    Build(layer, call);
    is_sure_ = was_sure;
    return true;
  }

  static void CompareWithBuild(const KerasLayer& layer, LayerCall& call) {
    if (!layer.variables || !call.variables) return;
    const auto fits = [](const KerasVariable& a, const KerasVariable& b) { return a.shape.CompatibleWith(b.shape); };
    const bool pins_rank = MatchesWildcards(
        "BatchNormalization PReLU GroupNormalization MultiHeadAttention GroupedQueryAttention", layer.class_name);
    const bool changes_rank = pins_rank && call.Input().has_rank() && !layer.built_for.empty() &&
                              layer.built_for[0].has_rank() && layer.built_for[0].rank() != call.Input().rank();
    // These broadcast a variable of size 1, and do not check their input.
    const bool may_broadcast =
        MatchesWildcards("PReLU LayerNormalization RMSNormalization Normalization", layer.class_name) &&
        std::ranges::any_of(*layer.variables, [](const KerasVariable& variable) {
          return std::ranges::count(variable.shape.dims(), 1) > 0;
        });
    if (!changes_rank && (may_broadcast || std::ranges::equal(*layer.variables, *call.variables, fits))) return;
    call.Refuse("was built for {}, but gets {}", ShapesText(layer.built_for), ShapesText(call.inputs().tensors));
  }

  void CheckForm(LayerCall& call, const LayerRow& row) const {
    const LayerInputs& inputs = call.inputs();
    if (row.takes == LayerTakes::kAnything || !loader_.is_keras3()) return;
    const bool wants_list = row.takes == LayerTakes::kOnlyList || row.takes == LayerTakes::kList;
    const bool takes_one = row.takes == LayerTakes::kOnlyList || row.takes == LayerTakes::kOnlyTensor;
    const size_t positional = inputs.saved != nullptr ? inputs.saved->positional : 0;
    // A second tensor then stands where one of its keywords belongs.
    const bool is_doubled =
        row.takes == LayerTakes::kTensor && inputs.tensors.size() > 1 && !inputs.is_list && positional > 1 &&
        (HasMember(*inputs.saved->keywords, "training") || HasMember(*inputs.saved->keywords, "mask"));
    if ((takes_one || is_doubled) && positional > 1) call.Refuse("takes one argument, but gets {}", positional);
    if (wants_list && !inputs.is_list && positional > 0) call.Refuse("takes a list of tensors, but gets one tensor");
    if (!wants_list && inputs.is_list && inputs.tensors.size() > 1)
      call.Refuse("takes one tensor, but gets a list of {}", inputs.tensors.size());
  }

  LayerOutputs CallModel(KerasLayer& model, const LayerInputs& inputs) {
    Prepare(model);
    if (model.kind == KerasLayer::Kind::kSequential && model.input_shapes.empty())
      return RunChain(model, {inputs.tensors, inputs.is_list});
    if (inputs.tensors.size() != model.input_shapes.size()) return std::nullopt;
    for (size_t i = 0; i < inputs.tensors.size(); ++i) {
      const Shape& given = inputs.tensors[i];
      const Shape& wanted = model.input_shapes[i];
      if (given.rank() == 0 || wanted.rank() == 0) continue;
      // Keras adds or drops a last axis of size 1, and only warns of other ranks in some releases.
      if (given.rank() != wanted.rank()) return std::nullopt;
      const auto same = [](int64_t a, int64_t b) { return !SizesDiffer(a, b); };
      if (std::equal(given.dims().begin() + 1, given.dims().end(), wanted.dims().begin() + 1, same)) continue;
      if (!loader_.is_keras3() || inputs.tensors.size() > 1) return std::nullopt;
      return Refuse(model, fmt::format("takes {}, but gets {}", ShapeText(wanted), ShapeText(given)));
    }
    LayerOutputs outputs = model.output_shapes;
    if (!outputs) return outputs;
    // Its caller chooses the size of the batch.
    for (Shape& output : *outputs) {
      if (output.rank() > 0)
        output = Shape(JoinDims({{Shape::kUnknown}, KerasDims(output.dims().begin() + 1, output.dims().end())}));
    }
    return outputs;
  }

  LayerOutputs Refuse(const KerasLayer& layer, const std::string& predicate) {
    loader_.Report(KerasFault::kOperand, layer.name,
                   fmt::format("{} ({}) {}", layer.Describe(), layer.class_name, predicate),
                   loader_.is_keras3() && loader_.writer().starts_with('2')
                       ? "load it with Keras 2 (the package tf-keras), which may take it"
                       : "the config does not describe a model that Keras built; save the model again");
    return std::nullopt;
  }

  KerasLoader& loader_;
  std::map<std::pair<KerasLayer::Kind, std::string>, const LayerRow*> rows_;
  int64_t budget_ = kMaxLayerCalls;
  bool is_sure_ = true;  // That Keras makes the calls that are being followed.
};

}  // namespace

void InferLayers(KerasLayer& model, KerasLoader& loader) { LayerInference(loader).Prepare(model); }

}  // namespace modellint
