#include "formats/tfjs/layers.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "base/wildcard.h"
#include "formats/keras/config/loader.h"
#include "formats/keras/layers/infer.h"
#include "formats/keras/summary.h"
#include "formats/tfjs/known_names.h"

namespace modellint {
namespace {

// Their weights have the same names and shapes as in Keras.
constexpr std::string_view kPlainWeightedLayers =
    "Dense Conv1D Conv2D Conv3D Conv2DTranspose DepthwiseConv2D SeparableConv2D Embedding BatchNormalization";

// The loader does this to each key and value, so a config can have either spelling.
std::string InCamelCase(std::string_view name) {
  std::string camel;
  for (size_t i = 0; i < name.size(); ++i) {
    if (name[i] == '_') continue;
    camel +=
        i > 0 && name[i - 1] == '_' ? static_cast<char>(std::toupper(static_cast<unsigned char>(name[i]))) : name[i];
  }
  return camel;
}

const Json& SettingOf(const Json& object, std::string_view key) {
  const Json& value = MemberOf(object, key);
  return value.is_null() ? MemberOf(object, InCamelCase(key)) : value;
}

std::string_view TfjsClassOf(const Json& object) { return StringIn(SettingOf(object, "class_name")); }

// Walks a config as the loader builds it, and keeps the first thing that stops it.
class LayersWalk {
 public:
  explicit LayersWalk(const std::string& file) : file_(file) {}

  void VisitLayer(const Json& layer) {
    const std::string_view class_name = TfjsClassOf(layer);
    const Json& config = MemberOf(layer, "config");
    if (class_name.empty() || !config.is_structured())
      return Refuse("tfjs/bad-model", "config", fmt::format("{} has no 'class_name' and 'config'", Briefly(layer)));
    const std::string name(StringAt(config, "name"));
    if (!name.empty()) classes_by_layer_.emplace(name, class_name);
    has_unnamed_layers_ |= name.empty() && class_name != "Sequential" && class_name != "InputLayer";
    if (!IsKnown(class_name, name)) {
      has_custom_layers_ = true;
    } else if (MatchesWildcards("Sequential Model Functional", class_name)) {
      VisitModel(config, name, class_name == "Sequential");
    } else if (class_name == "InputLayer") {
      RequireInputShape(config, name);
    } else {
      VisitSettings(config, name);
    }
  }

  const std::optional<RuleFault>& refusal() const { return refusal_; }
  bool is_from_keras3() const { return refusal_ && refusal_->rule == "tfjs/keras3-config"; }
  // Each with the first layer that uses it.
  const std::map<std::string, std::string>& unknown_classes() const { return unknown_classes_; }
  const std::map<std::string, std::string, std::less<>>& classes_by_layer() const { return classes_by_layer_; }
  // Keras would not see such a setting.
  bool has_camel_case() const { return has_camel_case_; }
  bool knows_weight_names() const { return !has_custom_layers_ && !has_unnamed_layers_; }

 private:
  void Refuse(std::string_view rule, const std::string& subject, std::string message, std::string help = {}) {
    if (!refusal_) refusal_ = {rule, {InFile(file_), subject, std::move(message), std::move(help)}};
  }
  void RefuseKeras3(const std::string& name, std::string_view what) {
    Refuse("tfjs/keras3-config", name,
           fmt::format("the model came from Keras 3, which TensorFlow.js cannot load: {}", what));
  }

  bool IsKnown(std::string_view class_name, const std::string& layer) {
    const bool is_known = MatchesWildcards(kTfjsClasses, InCamelCase(class_name));
    if (!is_known) unknown_classes_.emplace(class_name, layer);
    return is_known;
  }

  void VisitModel(const Json& config, const std::string& name, bool is_sequential) {
    const Json& layers = config.is_array() ? config : MemberOf(config, "layers");
    if (!layers.is_array()) return Refuse("tfjs/bad-model", name, fmt::format("model '{}' has no 'layers'", name));
    for (const Json& layer : layers) VisitLayer(layer);
    if (!is_sequential) return CheckConnections(config, layers);
    // An inner model has its own input, and a custom layer may give itself a shape.
    if (layers.empty() || has_custom_layers_ ||
        MatchesWildcards("Sequential Model Functional Embedding", TfjsClassOf(layers.front())))
      return;
    const Json& first = MemberOf(layers.front(), "config");
    if (SettingOf(first, "input_dim").is_null()) RequireInputShape(first, std::string(StringAt(first, "name")));
  }

  void CheckConnections(const Json& config, const Json& layers) {
    for (const Json& layer : layers) {
      const std::string name(StringAt(layer, "name"));
      if (std::ranges::any_of(SettingOf(layer, "inbound_nodes"),
                              [](const Json& call) { return HasMember(call, "args"); }))
        RefuseKeras3(name, fmt::format("the 'inbound_nodes' of layer '{}' are objects, and it reads only lists", name));
    }
    for (const char* key : {"input_layers", "output_layers"}) {
      const Json& ports = SettingOf(config, key);
      if (ports.is_array() && !ports.empty() && ports.front().is_string()) {
        RefuseKeras3(key, fmt::format("'{}' is one entry, and it reads only a list of them", key));
      } else if (!ports.is_array()) {
        Refuse("tfjs/bad-model", key,
               fmt::format("'{}' is {}, but TensorFlow.js reads only a list", key, Briefly(ports)),
               "build the model with lists of inputs and outputs, not with dicts");
      }
    }
  }

  void RequireInputShape(const Json& config, const std::string& name) {
    if (!SettingOf(config, "batch_input_shape").is_null() || !SettingOf(config, "input_shape").is_null()) return;
    if (HasMember(config, "batch_shape"))
      return RefuseKeras3(name,
                          fmt::format("layer '{}' has 'batch_shape', and it reads only 'batch_input_shape'", name));
    Refuse("tfjs/bad-model", name,
           fmt::format("layer '{}' takes the model's input, but has no 'batch_input_shape'", name),
           "give the model an input shape before you save it");
  }

  void VisitSettings(const Json& config, const std::string& name) {
    if (IsTruthy(SettingOf(config, "reset_after"))) {
      Refuse("tfjs/bad-model", name,
             fmt::format("layer '{}' has 'reset_after', which the GRU of TensorFlow.js lacks", name),
             "train it with reset_after=False, or convert it to a graph model");
    }
    for (const auto& [key, value] : config.items()) {
      has_camel_case_ |= key != ToLower(key);
      if (key == "layer" || key == "cell") {
        VisitLayer(value);
      } else if (key == "cells") {
        for (const Json& cell : value) VisitLayer(cell);
      } else if (key.ends_with("activation") && value.is_string()) {
        IsKnown(StringIn(value), name);
      } else if (MatchesWildcards("*_initializer *_regularizer *_constraint", key) && !TfjsClassOf(value).empty()) {
        IsKnown(TfjsClassOf(value), name);
      }
    }
  }

  const std::string& file_;
  std::optional<RuleFault> refusal_;
  std::map<std::string, std::string> unknown_classes_;
  std::map<std::string, std::string, std::less<>> classes_by_layer_;
  bool has_camel_case_ = false;
  bool has_custom_layers_ = false;
  bool has_unnamed_layers_ = false;
};

using WeightsByName = std::map<std::string, const TfjsWeight*, std::less<>>;

// The loader looks a weight up by its name, and then by that without its last part but one.
std::string WithoutInnerScope(std::string_view name) {
  const size_t last = name.rfind('/');
  if (last == std::string_view::npos) return std::string(name);
  const size_t before = name.substr(0, last).rfind('/');
  return before == std::string_view::npos ? std::string(name.substr(last + 1))
                                          : fmt::format("{}{}", name.substr(0, before), name.substr(last));
}

// Whether a start of the name is that of a layer that is no model.
bool BelongsToLayer(std::string_view name, const LayersWalk& walk) {
  for (size_t end = name.find('/'); end != std::string_view::npos; end = name.find('/', end + 1)) {
    const auto layer = walk.classes_by_layer().find(name.substr(0, end));
    if (layer != walk.classes_by_layer().end() && !MatchesWildcards("Sequential Model Functional", layer->second))
      return true;
  }
  return false;
}

std::optional<Fault> FindStrayWeights(const TfjsManifest& manifest, const LayersWalk& walk, const std::string& file) {
  std::vector<std::string_view> strays;
  for (const TfjsWeight& weight : manifest.weights) {
    if (!weight.is_optimizer_state && !BelongsToLayer(weight.name, walk)) strays.push_back(weight.name);
  }
  if (strays.empty()) return std::nullopt;
  Fault fault{InFile(file), std::string(strays.front()),
              fmt::format("no layer has the {} {}", strays.size() == 1 ? "weight" : "weights", QuotedList(strays, 3))};
  const size_t scope = strays.front().find('/') + 1;
  if (BelongsToLayer(strays.front().substr(scope), walk)) {
    fault.help = fmt::format("remove '{}' from the names in 'weightsManifest': Keras 3 puts the model's name first",
                             strays.front().substr(0, scope));
  }
  return fault;
}

void CompareWithLayers(const KerasLayer& model, const WeightsByName& weights, const std::string& file,
                       ReaderFaults& faults) {
  for (const KerasLayer& layer : model.parts) {
    if (layer.IsModel()) CompareWithLayers(layer, weights, file, faults);
    if (!layer.variables || !MatchesWildcards(kPlainWeightedLayers, layer.class_name)) continue;
    for (const KerasVariable& variable : *layer.variables) {
      // Keras 3 has renamed this one.
      const bool is_depthwise = layer.class_name == "DepthwiseConv2D" && variable.name == "kernel";
      const std::string name = is_depthwise ? layer.name + "/depthwise_kernel" : VariableName(layer, variable);
      const auto stored = weights.find(name);
      if (stored != weights.end() && stored->second->shape.CompatibleWith(variable.shape)) continue;
      faults.Add("tfjs/weights-mismatch",
                 {InFile(file), name,
                  stored == weights.end()
                      ? fmt::format("{} needs the weight '{}', which the manifest lacks", layer.Describe(), name)
                      : fmt::format("weight '{}' has the shape {}, but {} needs {}", name,
                                    stored->second->shape.ToString(), layer.Describe(), variable.shape.ToString())});
      break;
    }
  }
}

// `model` is null if its shapes could not be worked out.
void CheckLayerWeights(const TfjsManifest& manifest, const LayersWalk& walk, const KerasLayer* model,
                       const std::string& file, ReaderFaults& faults) {
  // Weights whose names end in a number are matched by position.
  if (manifest.weights.empty() || !walk.knows_weight_names()) return;
  if (const std::string& first = manifest.weights.front().name; IsDigits(first.substr(first.rfind('/') + 1, 1))) return;
  if (auto strays = FindStrayWeights(manifest, walk, file))
    return faults.Add("tfjs/weights-mismatch", std::move(*strays));
  if (model == nullptr) return;
  WeightsByName weights;
  for (const TfjsWeight& weight : manifest.weights) {
    if (weight.is_optimizer_state) continue;
    weights[weight.name] = &weight;
    weights.emplace(WithoutInnerScope(weight.name), &weight);
  }
  CompareWithLayers(*model, weights, file, faults);
}

}  // namespace

GraphSummary ReadTfjsLayers(const Json& topology, const TfjsManifest* manifest, const std::string& file,
                            const ModelOptions& options, ReaderFaults& faults) {
  const Json& config = HasMember(topology, "model_config") ? MemberOf(topology, "model_config") : topology;
  LayersWalk walk(file);
  walk.VisitLayer(config);
  if (walk.refusal()) faults.of_rules.push_back(*walk.refusal());
  for (const auto& [class_name, layer] : walk.unknown_classes()) {
    if (walk.refusal() || MatchesAny(options.custom_objects, class_name)) continue;
    faults.Add("tfjs/unknown-class",
               {InFile(file), class_name,
                fmt::format("layer '{}' uses '{}', which {} does not have", layer, class_name, kTfjsRelease)});
  }

  // Keras's reader gives the shapes. Of its verdict, only that on how the layers fit together holds here too.
  const std::string version = walk.is_from_keras3() ? "3" : "2";
  KerasLoader loader({.version = version, .writer = version, .file = file, .is_h5 = true});
  KerasLayer model = ReadKerasModel(config, loader);
  const bool can_infer = !loader.has_errors() && !walk.has_camel_case();
  if (can_infer) InferLayers(model, loader);
  if (!walk.refusal()) {
    for (RuleFault& found : loader.Errors()) {
      if (MatchesWildcards("graph/dangling-input graph/cycle shape/operand-mismatch", found.rule))
        faults.of_rules.push_back(std::move(found));
    }
    if (manifest != nullptr)
      CheckLayerWeights(*manifest, walk, can_infer && !loader.has_errors() ? &model : nullptr, file, faults);
  }
  return SummarizeKerasModel(model, file);
}

}  // namespace modellint
