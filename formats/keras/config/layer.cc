#include "formats/keras/config/layer.h"

#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/wildcard.h"
#include "formats/keras/config/arguments.h"
#include "formats/keras/config/calls.h"

namespace modellint {
namespace {

// Where an object stands, which decides how Keras 3 looks for its class.
enum class Position : uint8_t { kTop, kInModel, kWrapped };

// What Keras 3 does to the config of a layer without a module.
KerasJson UpgradedConfig(std::string_view class_name, KerasJson config) {
  if (const KerasJson shape = MemberOf(config, "batch_input_shape"); !shape.is_null()) {
    config[class_name == "InputLayer" ? "batch_shape" : "input_shape"] = shape;
  }
  config.erase("batch_input_shape");
  const KerasJson axis = MemberOf(config, "axis");
  config.erase("axis");
  if (axis.is_number() || (axis.is_array() && axis.size() == 1)) config["axis"] = axis.is_array() ? axis[0] : axis;
  if (class_name == "Lambda") {
    for (const char* old : {"module", "function_type", "output_shape_type", "output_shape_module"}) config.erase(old);
  }
  return config;
}

std::shared_ptr<const KerasJson> Unowned(const KerasJson& value) { return {std::shared_ptr<void>(), &value}; }

bool IsWithinDepth(const KerasLayer& layer, int depth) {
  return std::ranges::all_of(layer.parts,
                             [&](const KerasLayer& part) { return depth > 0 && IsWithinDepth(part, depth - 1); });
}

class LayerReader {
 public:
  explicit LayerReader(KerasLoader& loader) : loader_(loader) {}

  // `place` names it until its own name is known.
  KerasLayer Read(const KerasJson& object, Position position, const std::string& place) {
    static const KerasJson empty = KerasJson::object();
    const KerasJson& config = MemberOf(object, "config");
    KerasLayer layer{.class_name = std::string(StringAt(object, "class_name")),
                     .name = std::string(StringAt(config, "name")),
                     .key = StringAt(object, "name"),
                     .config = Unowned(config.is_object() ? config : empty),
                     .is_shared = HasMember(object, "shared_object_id") || HasMember(config, "shared_object_id")};
    if (layer.name.empty()) layer.name = layer.key.empty() ? KerasSnakeCase(layer.class_name) : layer.key;
    const bool is_legacy = position == Position::kTop ? loader_.is_h5()
                                                      : !loader_.is_keras3() || (position == Position::kInModel &&
                                                                                 !HasMember(object, "module"));
    const bool is_old_sequential = layer.class_name == "Sequential" && config.is_array() && !loader_.is_keras3();
    if (layer.class_name.empty()) {
      Refuse(place, "has no 'class_name'");
    } else if (!config.is_object() && !is_old_sequential &&
               (is_legacy || !config.is_null() || !HasMember(object, "config"))) {
      Refuse(place, config.is_array() ? "has a list for its config, as Keras wrote up to 2.2.2" : "has no 'config'");
    } else {
      if (!is_legacy && IsTruthy(MemberOf(object, "build_config")))
        layer.build_config = &MemberOf(object, "build_config");
      ReadClass(layer, object, is_legacy, position == Position::kTop ? "the model" : layer.Describe());
    }
    return layer;
  }

 private:
  void Refuse(const std::string& what, std::string_view predicate) {
    loader_.Report(KerasFault::kBadConfig, what, fmt::format("{} {}", what, predicate));
  }

  KerasClass FindClass(const KerasJson& object, bool is_legacy, const std::string& user) {
    const bool is_users_own = !loader_.is_keras3() && HasMember(object, "module") &&
                              !MatchesWildcards("keras* tf_keras* tensorflow*", StringAt(object, "module"));
    if (!is_legacy || is_users_own) return FindClassByModule(object, user, loader_);
    const KerasClass type = FindLegacyLayer(object, user, loader_);
    if (!type || !IsOfNamesake(type, MemberOf(object, "config"), loader_)) return type;
    ReportCustomObject(type.name(), object, user, loader_);
    return {};
  }

  void ReadClass(KerasLayer& layer, const KerasJson& object, bool is_legacy, const std::string& user) {
    const KerasClass type = FindClass(object, is_legacy, user);
    if (!type) return;
    layer.class_name = type.name();
    if (!type.IsIn("layers") && !type.IsIn("op"))
      return Refuse(user, fmt::format("is a {}, which is no layer", type.name()));
    if (type.name() == "Sequential") return ReadSequential(layer, MemberOf(object, "config"));
    if (type.name() == "Functional" || type.name() == "Model") return ReadFunctional(layer);

    layer.kind = type.IsIn("op") ? KerasLayer::Kind::kOperation : KerasLayer::Kind::kBuiltIn;
    if (is_legacy && loader_.is_keras3()) {
      layer.config = std::make_shared<const KerasJson>(UpgradedConfig(layer.class_name, *layer.config));
    } else if (HasMember(*layer.config, "shared_object_id")) {
      auto config = std::make_shared<KerasJson>(*layer.config);
      config->erase("shared_object_id");
      layer.config = config;
    }
    CheckArguments(type, *layer.config, user, loader_);
    if (is_legacy && loader_.release().IsAtLeast(3, 15) && StringAt(*layer.config, "score_mode") == "dot") {
      loader_.Report(
          KerasFault::kBadArgument, "score_mode",
          fmt::format("{} takes the 'score_mode' of {} for the function keras.layers.dot", loader_.name(), user),
          "save it as .keras");
    }
    const std::string_view function = StringAt(*layer.config, "function");
    if (layer.class_name == "Lambda" && StringAt(MemberOf(object, "config"), "function_type") == "function") {
      ReportCustomObject(function, KerasJson(), user, loader_);
    }
    // From the file's own config, since the parts refer to it.
    if (layer.kind == KerasLayer::Kind::kBuiltIn) ReadWrapped(layer, MemberOf(object, "config"));
  }

  void ReadWrapped(KerasLayer& layer, const KerasJson& config) {
    const auto add = [&](const KerasJson& object, std::string group) {
      layer.parts.push_back(Read(object, Position::kWrapped, fmt::format("what {} wraps", layer.Describe())));
      layer.parts.back().group = std::move(group);
    };
    if (layer.class_name == "Bidirectional" && HasMember(config, "layer")) {
      add(MemberOf(config, "layer"), "forward_layer");
      if (MemberOf(config, "backward_layer").is_null()) {
        // Copies of copies would double with each level.
        layer.parts.push_back(IsWithinDepth(layer.parts.front(), 2) ? layer.parts.front()
                                                                    : KerasLayer{.config = layer.config});
        layer.parts.back().group = "backward_layer";
        layer.parts.back().name = "backward_" + layer.parts.back().name;
      } else {
        add(MemberOf(config, "backward_layer"), "backward_layer");
        CheckDirections(layer);
      }
      return;
    }
    for (const char* key : {"layer", "cell"}) {
      if (HasMember(config, key)) add(MemberOf(config, key), key);
    }
    for (const char* key : {"cells", "layers"}) {
      if (!HasMember(config, key)) continue;
      if (!MemberOf(config, key).is_array()) return Refuse(layer.Describe(), fmt::format("has no list of '{}'", key));
      for (const KerasJson& object : MemberOf(config, key)) add(object, key);
    }
  }

  void CheckDirections(const KerasLayer& layer) {
    if (layer.parts[0].kind != KerasLayer::Kind::kBuiltIn || layer.parts[1].kind != KerasLayer::Kind::kBuiltIn) return;
    for (const std::string_view key : {"go_backwards", "stateful", "return_sequences", "return_state"}) {
      const bool agree =
          IsTruthy(MemberOf(*layer.parts[0].config, key)) == IsTruthy(MemberOf(*layer.parts[1].config, key));
      if (agree != (key == "go_backwards")) continue;
      loader_.Report(
          KerasFault::kBadArgument, layer.Describe(),
          fmt::format("the two directions of {} {} in '{}'", layer.Describe(), agree ? "agree" : "differ", key));
    }
  }

  bool ReadLayers(KerasLayer& model, const KerasJson& layers) {
    if (!layers.is_array()) {
      Refuse(model.Describe(), "has no list of 'layers'");
      return false;
    }
    for (const KerasJson& object : layers) {
      const std::string_view name =
          HasMember(object, "name") ? StringAt(object, "name") : StringAt(MemberOf(object, "config"), "name");
      model.parts.push_back(Read(object, Position::kInModel,
                                 name.empty() ? "a layer of " + model.Describe() : fmt::format("layer '{}'", name)));
      model.parts.back().group = "layers";
    }
    return true;
  }

  void CheckModelName(const KerasLayer& model) {
    const KerasJson& name = MemberOf(*model.config, "name");
    if (!loader_.is_keras3()) return;
    if (!HasMember(*model.config, "name") || !(name.is_string() || name.is_null()))
      Refuse(model.Describe(), "has no 'name'");
  }

  void ReadSequential(KerasLayer& model, const KerasJson& config) {
    model.kind = KerasLayer::Kind::kSequential;
    CheckModelName(model);
    ReadLayers(model, config.is_array() ? config : MemberOf(config, "layers"));
  }

  void ReadFunctional(KerasLayer& model) {
    model.kind = KerasLayer::Kind::kFunctional;
    CheckModelName(model);
    const KerasJson& layers = MemberOf(*model.config, "layers");
    if (!ReadLayers(model, layers)) return;
    for (size_t i = 0; i < layers.size(); ++i) {
      if (!HasMember(layers[i], "name")) Refuse(model.parts[i].Describe(), "has no 'name' beside its config");
      ReadCalls(layers[i], model.parts[i], loader_);
    }
    model.inputs = ReadModelPorts(model, "input_layers", loader_);
    model.outputs = ReadModelPorts(model, "output_layers", loader_);
  }

  KerasLoader& loader_;
};

void SetScopesOfParts(KerasLayer& owner, const std::string& scope) {
  for (KerasLayer& part : owner.parts) {
    part.scope = scope;
    SetScopesOfParts(part, part.IsModel() ? ScopeWithin(scope, part.name) : scope);
  }
}

}  // namespace

std::string ScopeWithin(const std::string& scope, std::string_view model) {
  // Every layer holds a copy.
  constexpr size_t kLongestScope = 512;
  return scope.size() + model.size() < kLongestScope ? fmt::format("{}{}/", scope, model) : scope;
}

std::string VariableName(const KerasLayer& layer, const KerasVariable& variable) {
  if (variable.group.empty() || variable.group == "cell") return fmt::format("{}/{}", layer.name, variable.name);
  return fmt::format("{}/{}/{}", layer.name, variable.group, variable.name);
}

KerasLayer ReadKerasModel(const KerasJson& config, KerasLoader& loader) {
  KerasLayer model = LayerReader(loader).Read(config, Position::kTop, "the config");
  SetScopesOfParts(model, "");
  return model;
}

}  // namespace modellint
