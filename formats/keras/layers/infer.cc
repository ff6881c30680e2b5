#include "formats/keras/layers/infer.h"

#include <algorithm>
#include <map>
#include <numeric>

#include <nlohmann/json.hpp>

#include "base/wildcard.h"
#include "formats/keras/config/arguments.h"
#include "formats/keras/layers/layer_call.h"
#include "formats/keras/layers/network.h"

namespace modellint {
namespace {

// Inner models that are called many times could otherwise take the square of the config's size.
constexpr int64_t kMaxLayerCalls = 1'000'000;

const LayerRow* SearchLayerTables(const KerasLayer& layer) {
  const std::vector<LayerTable> tables =
      layer.kind == KerasLayer::Kind::kOperation
          ? std::vector{KerasOperations()}
          : std::vector{CoreLayers(), SpatialLayers(), MergingLayers(), RecurrentLayers(), AttentionLayers(), PreprocessingLayers()};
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
         (dtype.is_object() && !MatchesWildcards("DTypePolicy FloatDTypePolicy Policy", StringAt(dtype, "class_name"))) ||
         IsTruthy(MemberOf(config, "lora_rank")) || StringIn(activation) == "PReLU" ||
         (activation.is_object() && !MatchesWildcards("function __lambda__ ReLU LeakyReLU ELU Softmax", StringAt(activation, "class_name")));
}

std::string ShapesText(const std::vector<Shape>& shapes) {
  std::string text;
  for (const Shape& shape : shapes) text += (text.empty() ? "" : " and ") + shape.ToString();
  return text;
}

// The inputs that `build_config` records. Nothing if there is none.
std::optional<LayerInputs> SavedBuildInputs(const KerasLayer& layer) {
  if (layer.build_config == nullptr) return std::nullopt;
  // Keras looks only at the sizes that it needs.
  const auto shape_in = [](const KerasJson& value) {
    KerasDims dims;
    for (const KerasJson& size : value) dims.push_back(std::max(IntegerIn(size).value_or(-1), Shape::kUnknown));
    return value.is_array() && dims.size() < 255 ? Shape(dims) : Shape::Scalar();
  };
  const KerasJson& named = MemberOf(*layer.build_config, "shapes_dict");
  const KerasJson& shape = MemberOf(*layer.build_config, "input_shape");
  LayerInputs inputs;
  if (HasMember(*layer.build_config, "input_shape")) {
    inputs.is_list = shape.is_array() && !shape.empty() && shape[0].is_array();
    if (!inputs.is_list) inputs.tensors.push_back(shape_in(shape));
    for (size_t i = 0; inputs.is_list && i < shape.size(); ++i) inputs.tensors.push_back(shape_in(shape[i]));
    return inputs;
  }
  for (const char* key : {"sequences_shape", "input_shape", "inputs_shape", "query_shape", "value_shape", "key_shape"}) {
    if (MemberOf(named, key).is_array()) inputs.tensors.push_back(shape_in(MemberOf(named, key)));
  }
  return inputs.tensors.empty() ? std::nullopt : std::optional(inputs);
}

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
    if (!HaveUniqueNames(model, loader_) || model.parts.empty()) return;
    for (size_t i = 1; i < model.parts.size() && loader_.is_keras3(); ++i) {
      if (!model.parts[i].IsInput()) continue;
      return loader_.Report(KerasFault::kBadConfig, model.parts[i].name,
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
    if (--budget_ < 0 || layer.kind == KerasLayer::Kind::kCustom) return std::nullopt;
    if (layer.IsModel()) return CallModel(layer, inputs);
    const auto [entry, is_new] = rows_.try_emplace({layer.kind, layer.class_name});
    if (is_new) entry->second = SearchLayerTables(layer);
    const LayerRow* row = entry->second;
    if (row == nullptr) return std::nullopt;

    if (!layer.is_built && loader_.is_keras3()) BuildFromSavedShape(layer, *row);
    LayerCall call = Run(layer, *row, inputs);
    CheckForm(call, *row);
    if (call.refusal.empty() && layer.is_built) CompareWithBuild(layer, call);
    if (!call.refusal.empty()) return Refuse(layer, call.refusal);
    if (!layer.is_built || !layer.surely_built) Build(layer, call);
    return HasOtherVariables(layer) && MemberOf(*layer.config, "activation").is_object() ? std::nullopt : std::move(call.outputs);
  }

  LayerCall Run(KerasLayer& layer, const LayerRow& row, const LayerInputs& inputs) {
    LayerCall call(layer, inputs, loader_, [this](KerasLayer& part, const LayerInputs& given) { return Call(part, given); });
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
  void BuildFromSavedShape(KerasLayer& layer, const LayerRow& row) {
    const std::optional<LayerInputs> inputs = layer.parts.empty() ? SavedBuildInputs(layer) : std::nullopt;
    if (!inputs) return;
    LayerCall call = Run(layer, row, *inputs);
    if (!call.variables || (call.variables->empty() && row.takes != LayerTakes::kOnlyList)) return;
    const auto is_open = [](const KerasVariable& variable) { return variable.shape.has_rank() && !variable.shape.Elements(); };
    const bool checks_shape = row.takes == LayerTakes::kOnlyList || MatchesWildcards("Conv1D Conv2D Conv3D", layer.class_name);
    // Others take the sizes that they need from a shape of any rank.
    const bool fails = call.refusal.empty() ? std::ranges::any_of(*call.variables, is_open)
                                            : checks_shape || inputs->tensors[0].IsScalar();
    if (fails) {
      Refuse(layer, fmt::format("cannot be built for {}, which its 'build_config' gives", ShapesText(inputs->tensors)));
    } else if (call.refusal.empty()) {
      const bool was_sure = std::exchange(is_sure_, true);
      Build(layer, call);
      is_sure_ = was_sure;
    }
  }

  static void CompareWithBuild(const KerasLayer& layer, LayerCall& call) {
    if (!layer.variables || !call.variables) return;
    const auto fits = [](const KerasVariable& a, const KerasVariable& b) { return a.shape.CompatibleWith(b.shape); };
    const bool pins_rank = MatchesWildcards("BatchNormalization PReLU GroupNormalization MultiHeadAttention", layer.class_name);
    const bool changes_rank = pins_rank && call.Input().has_rank() && !layer.built_for.empty() &&
                              layer.built_for[0].has_rank() && layer.built_for[0].rank() != call.Input().rank();
    // These broadcast a variable of size 1, and do not check their input.
    const bool may_broadcast = MatchesWildcards("PReLU LayerNormalization RMSNormalization Normalization", layer.class_name) &&
                               std::ranges::any_of(*layer.variables, [](const KerasVariable& variable) {
                                 return std::ranges::count(variable.shape.dims(), 1) > 0;
                               });
    if (!changes_rank && (may_broadcast || std::ranges::equal(*layer.variables, *call.variables, fits))) return;
    call.Refuse("was built for {}, but gets {}", ShapesText(layer.built_for), ShapesText(call.inputs().tensors));
  }

  void CheckForm(LayerCall& call, const LayerRow& row) const {
    const LayerInputs& inputs = call.inputs();
    if (row.takes == LayerTakes::kAnything || !loader_.is_keras3() || inputs.saved == nullptr) return;
    const bool wants_list = row.takes == LayerTakes::kOnlyList || row.takes == LayerTakes::kList;
    const bool takes_one = row.takes == LayerTakes::kOnlyList || row.takes == LayerTakes::kOnlyTensor;
    const size_t positional = inputs.saved->positional;
    if (takes_one && positional > 1) call.Refuse("takes one argument, but gets {}", positional);
    if (wants_list && !inputs.is_list && positional > 0) call.Refuse("takes a list of tensors, but gets one tensor");
    if (!wants_list && inputs.is_list && inputs.tensors.size() > 1) call.Refuse("takes one tensor, but gets a list of {}", inputs.tensors.size());
  }

  LayerOutputs CallModel(KerasLayer& model, const LayerInputs& inputs) {
    Prepare(model);
    if (model.kind == KerasLayer::Kind::kSequential && model.input_shapes.empty()) return RunChain(model, {inputs.tensors, inputs.is_list});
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
      return Refuse(model, fmt::format("takes {}, but gets {}", wanted.ToString(), given.ToString()));
    }
    LayerOutputs outputs = model.output_shapes;
    if (!outputs) return outputs;
    // Its caller chooses the size of the batch.
    for (Shape& output : *outputs) {
      if (output.rank() > 0) output = Shape(JoinDims({{Shape::kUnknown}, KerasDims(output.dims().begin() + 1, output.dims().end())}));
    }
    return outputs;
  }

  LayerOutputs Refuse(const KerasLayer& layer, const std::string& predicate) {
    loader_.Report(KerasFault::kOperand, layer.name, fmt::format("{} ({}) {}", layer.Describe(), layer.class_name, predicate),
                   loader_.is_keras3() && loader_.writer().starts_with('2')
                       ? "load it with Keras 2 (the package tf-keras), which may take it"
                       : "the config does not describe a model that Keras built; save the model again");
    return std::nullopt;
  }

  KerasLoader& loader_;
  std::map<std::pair<KerasLayer::Kind, std::string>, const LayerRow*> rows_;
  int64_t budget_ = kMaxLayerCalls;
  bool is_sure_ = true;        // That Keras makes the calls that are being followed.
};

}  // namespace

void InferLayers(KerasLayer& model, KerasLoader& loader) { LayerInference(loader).Prepare(model); }

}  // namespace modellint
