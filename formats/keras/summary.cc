#include "formats/keras/summary.h"

#include <algorithm>
#include <map>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "base/wildcard.h"
#include "formats/keras/config/arguments.h"
#include "formats/keras/layers/layer_call.h"

namespace modellint {
namespace {

void CountKerasLayers(const KerasLayer& owner, bool is_inner, std::map<std::string, OpUse>& uses, GraphSummary& graph) {
  for (const KerasLayer& layer : owner.parts) {
    if (layer.IsModel()) {
      ++graph.functions;
    } else {
      ++graph.nodes;
      graph.nodes_in_functions += is_inner ? 1 : 0;
      OpUse& use = uses[layer.class_name];
      if (use.count++ == 0) use = {layer.class_name, 1, layer.Describe(), graph.place};
    }
    CountKerasLayers(layer, is_inner || layer.IsModel(), uses, graph);
  }
}

// Keras numbers such names by all that the process made before, so they differ from run to run.
bool HasMadeUpName(const KerasLayer& layer) {
  std::string_view stem = layer.name;
  const size_t last = stem.rfind('_');
  if (last != std::string_view::npos && IsDigits(stem.substr(last + 1))) stem = stem.substr(0, last);
  if (layer.IsInput())
    return MatchesWildcards("input_layer keras_tensor*", stem) || (stem == "input" && stem != layer.name);
  return stem == KerasSnakeCase(layer.class_name) || (layer.IsModel() && stem == "model");
}

const KerasLayer* PartNamed(const KerasLayer& model, std::string_view key) {
  const auto found = std::ranges::find(model.parts, key, &KerasLayer::key);
  return found != model.parts.end() ? &*found : nullptr;
}

DataType KerasDtypeNamed(std::string_view name) {
  if (name.starts_with("mixed_")) name.remove_prefix(6);
  if (const size_t from = name.find("_from_"); from != std::string_view::npos)
    return KerasDtypeNamed(name.substr(from + 6));
  return name.empty() ? tensorflow::DT_FLOAT : TypeNamed(name).value_or(tensorflow::DT_INVALID);
}

DataType OutputDtypeOf(const KerasLayer* layer) {
  if (layer == nullptr) return tensorflow::DT_INVALID;
  if (layer->kind == KerasLayer::Kind::kSequential && !layer->parts.empty()) return OutputDtypeOf(&layer->parts.back());
  if (layer->outputs.size() == 1) return OutputDtypeOf(PartNamed(*layer, layer->outputs.front().layer));
  const bool follows_policy = layer->kind == KerasLayer::Kind::kBuiltIn && !HasMember(*layer->config, "output_mode");
  return follows_policy ? KerasDtypeNamed(PolicyNameOf(MemberOf(*layer->config, "dtype"))) : tensorflow::DT_INVALID;
}

// The layer behind each of `count` inputs or outputs, with the key that the model gives it, if any.
std::vector<std::pair<const KerasLayer*, std::string>> PortLayers(const KerasLayer& model, bool are_inputs,
                                                                  size_t count) {
  std::vector<std::pair<const KerasLayer*, std::string>> layers;
  std::map<std::string_view, const KerasLayer*> by_key;
  for (const KerasLayer& part : model.parts) by_key[part.key] = &part;
  for (const TensorRef& ref : are_inputs ? model.inputs : model.outputs)
    layers.emplace_back(by_key[ref.layer], ref.key);
  if (layers.empty() && !model.parts.empty())
    layers.assign(count, {are_inputs ? &model.parts.front() : &model.parts.back(), ""});
  layers.resize(count);
  return layers;
}

PortList KerasPorts(const KerasLayer& model, bool are_inputs, const std::vector<Shape>& shapes, const Place& place) {
  PortList list{.place = place};
  std::map<std::string, int> uses;
  for (auto& [layer, key] : PortLayers(model, are_inputs, shapes.size())) {
    const size_t index = list.ports.size();
    // Keras 2 names the input of a Sequential model after its first layer.
    const bool is_implied = are_inputs && layer != nullptr && model.kind == KerasLayer::Kind::kSequential &&
                            (!layer->IsInput() || layer->name.ends_with("_input"));
    if (key.empty() && layer != nullptr && !is_implied && !HasMadeUpName(*layer)) key = layer->name;
    if (key.empty()) key = fmt::format("{}_{}", are_inputs ? "input" : "output", index);
    if (uses[key]++ > 0) key += fmt::format(":{}", index);
    PortSpec port{.key = key,
                  .spec = {.dtype = OutputDtypeOf(layer), .shape = WithoutOpenSizes(shapes[index])},
                  .dtype_place = place,
                  .shape_place = place};
    if (layer != nullptr) port.tensors = {layer->name};
    port.has_default = are_inputs && layer != nullptr && IsTruthy(MemberOf(*layer->config, "optional"));
    list.ports.push_back(std::move(port));
  }
  return list;
}

}  // namespace

GraphSummary SummarizeKerasModel(const KerasLayer& model, const std::string& file) {
  GraphSummary graph{.place = InFile(file),
                     .terms = {.node = "layer", .function = "inner model", .writer = "Keras"},
                     .signatures_place = InFile(file),
                     .is_positional = true};
  std::map<std::string, OpUse> uses;
  CountKerasLayers(model, false, uses, graph);
  // The user's own model is all that its config shows.
  if (!model.IsModel()) uses[model.class_name] = {model.class_name, 1, "the model", graph.place};
  for (auto& [name, use] : uses) graph.ops.push_back(std::move(use));
  if (model.input_shapes.empty()) return graph;
  graph.signatures.push_back(
      {.name = "",
       .inputs = KerasPorts(model, true, model.input_shapes, graph.place),
       .outputs = KerasPorts(model, false, model.output_shapes.value_or(std::vector{Shape()}), graph.place)});
  return graph;
}

}  // namespace modellint
