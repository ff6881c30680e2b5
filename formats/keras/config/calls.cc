#include "formats/keras/config/calls.h"

#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/wildcard.h"
#include "formats/keras/config/arguments.h"

namespace modellint {
namespace {

// All that the `call` of any built-in layer takes.
constexpr std::string_view kCallKeywords =
    "training mask inputs input x data initial_state sequence sequences states constants query key value query_mask "
    "key_mask value_mask attention_mask return_attention_scores use_causal_mask count_weights reverse";

bool StartsWithName(const KerasJson& value) { return value.is_array() && !value.empty() && value[0].is_string(); }

// [layer, call, output, ...]
std::optional<TensorRef> RefIn(const KerasJson& value) {
  if (!StartsWithName(value) || value.size() < 3) return std::nullopt;
  if (StringIn(value[0]) == "_CONSTANT_VALUE") return TensorRef();
  const std::optional<int64_t> call = IntegerIn(value[1]);
  const std::optional<int64_t> output = IntegerIn(value[2]);
  if (!call || !output || StringIn(value[0]).empty()) return std::nullopt;
  return TensorRef{StringIn(value[0]), *call, *output};
}

class CallReader {
 public:
  CallReader(const KerasLayer& layer, KerasLoader& loader) : layer_(layer), loader_(loader) {}

  SavedCall Read(const KerasJson& node) {
    if (node.empty()) {
      if (loader_.is_keras3()) Refuse("is empty");
    } else if (node.is_object() && (loader_.is_keras3() || HasMember(node, "args"))) {
      ReadArguments(node);
    } else {
      ReadOldInputs(node, 0);
      call_.positional = 1;
      call_.starts_with_list = call_.tensors.size() > 1;
    }
    if (call_.keywords != nullptr && IsPlainLayer()) {
      for (const auto& [key, value] : call_.keywords->items()) {
        if (!MatchesWildcards(kCallKeywords, key)) Refuse(fmt::format("passes the unknown argument '{}'", key));
        const bool is_for_tensor = key == "mask" || key == "initial_state";
        if ((value.is_string() && key.ends_with("_mask") && key != "use_causal_mask") ||
            (is_for_tensor && (value.is_string() || value.is_number()))) {
          Refuse(fmt::format("passes {} as '{}'", Briefly(value), key));
        }
      }
    }
    return std::move(call_);
  }

 private:
  bool IsPlainLayer() const {
    return (layer_.kind == KerasLayer::Kind::kBuiltIn || layer_.IsModel()) && loader_.is_keras3() &&
           !MatchesWildcards("*Lambda *Layer *Wrapper", layer_.class_name);
  }

  void Refuse(std::string_view predicate, std::string help = {}) {
    if (std::exchange(refused_, true)) return;
    loader_.Report(KerasFault::kBadConfig, layer_.name, fmt::format("a call of {} {}", layer_.Describe(), predicate),
                   std::move(help));
  }

  void ReadOldInputs(const KerasJson& value, int depth) {
    // Keras 2 also writes one input without a list round it, and lists within lists. Keras 3 refuses the layers that
    // are saved in the first way over their class.
    if (!StartsWithName(value)) {
      if (!value.is_structured() || (depth > 0 && loader_.is_keras3()))
        return Refuse("has an input that is not [layer, call, output]");
      for (const KerasJson& part : value) ReadOldInputs(part, depth + 1);
      return;
    }
    const std::optional<TensorRef> ref = RefIn(value);
    if (!ref || value.size() > 4) return Refuse("has an input that is not [layer, call, output]");
    call_.tensors.push_back(*ref);
    if (value.size() < 4 || (value[3].is_null() && !loader_.is_keras3())) return;
    if (!value[3].is_object()) return Refuse("has keyword arguments that are no JSON object");
    call_.keywords = &value[3];
    for (const auto& [key, argument] : value[3].items()) {
      std::vector<TensorRef> refs;
      CollectOldRefs(argument, refs);
      if (!refs.empty()) call_.named[key] = std::move(refs);
    }
  }

  static void CollectOldRefs(const KerasJson& value, std::vector<TensorRef>& refs) {
    if (const std::optional<TensorRef> ref = RefIn(value)) return refs.push_back(*ref);
    if (!value.is_structured()) return;
    for (const KerasJson& part : value) CollectOldRefs(part, refs);
  }

  void ReadArguments(const KerasJson& node) {
    const KerasJson& arguments = MemberOf(node, "args");
    const KerasJson& keywords = MemberOf(node, "kwargs");
    if (!arguments.is_array()) return Refuse("has no list of 'args'");
    if (!keywords.is_object()) return Refuse("has no object of 'kwargs'");
    call_.positional = arguments.size();
    call_.starts_with_list = !arguments.empty() && arguments[0].is_array();
    call_.arguments = &arguments;
    call_.keywords = &keywords;
    const bool takes_constants =
        layer_.kind == KerasLayer::Kind::kOperation || layer_.kind == KerasLayer::Kind::kCustom;
    for (const KerasJson& argument : arguments) CollectTensors(argument, takes_constants, call_.tensors);
    for (const auto& [key, argument] : keywords.items()) {
      std::vector<TensorRef> refs;
      CollectTensors(argument, true, refs);
      if (!refs.empty()) call_.named[key] = std::move(refs);
    }
    if (call_.tensors.empty() && call_.named.empty()) Refuse("passes no tensor");
  }

  void CollectTensors(const KerasJson& value, bool takes_constants, std::vector<TensorRef>& refs) {
    const std::string_view type = StringAt(value, "class_name");
    if (type == "__keras_tensor__") return ReadTensor(MemberOf(value, "config"), refs);
    if (type == "__tensor__" || type == "__numpy__") {
      refs.emplace_back();
    } else if (HasMember(value, "keras_history")) {
      Refuse("has a tensor that is not of the class '__keras_tensor__'");
    } else if (value.is_structured()) {
      for (const KerasJson& part : value) CollectTensors(part, takes_constants || value.is_object(), refs);
    } else if (!takes_constants && !value.is_null()) {
      Refuse(fmt::format("passes {} in the place of a tensor", Briefly(value)),
             loader_.is_h5() ? "save it as .keras: in an .h5 file, Keras takes an operation such as x * 2 for a layer"
                             : "");
    }
  }

  void ReadTensor(const KerasJson& config, std::vector<TensorRef>& refs) {
    const KerasJson& dtype = MemberOf(config, "dtype");
    const std::optional<TensorRef> ref = RefIn(MemberOf(config, "keras_history"));
    if (!ShapeIn(MemberOf(config, "shape"))) return Refuse("has a tensor without a valid 'shape'");
    if (!HasMember(config, "dtype") || !(dtype.is_null() || IsKerasDtype(StringIn(dtype)))) {
      return Refuse("has a tensor without a valid 'dtype'");
    }
    if (!ref) return Refuse("has a tensor whose 'keras_history' is not [layer, call, output]");
    refs.push_back(*ref);
  }

  const KerasLayer& layer_;
  KerasLoader& loader_;
  SavedCall call_;
  bool refused_ = false;
};

bool CollectPorts(const KerasJson& value, const std::string& key, std::vector<TensorRef>& ports) {
  if (StartsWithName(value)) {
    std::optional<TensorRef> ref = RefIn(value);
    if (!ref || value.size() != 3) return false;
    ref->key = key;
    ports.push_back(std::move(*ref));
    return true;
  }
  if (!value.is_structured()) return false;
  for (const auto& item : value.items()) {
    if (!CollectPorts(item.value(), value.is_object() ? item.key() : "", ports)) return false;
  }
  return true;
}

}  // namespace

void ReadCalls(const KerasJson& object, KerasLayer& layer, KerasLoader& loader) {
  const KerasJson& nodes = MemberOf(object, "inbound_nodes");
  if (!nodes.is_array() && !(nodes.is_object() && nodes.empty())) {
    return loader.Report(KerasFault::kBadConfig, layer.name, layer.Describe() + " has no list of 'inbound_nodes'");
  }
  if (layer.IsInput() && !nodes.empty()) {
    return loader.Report(KerasFault::kBadConfig, layer.name, layer.Describe() + " is an input, but is called");
  }
  for (const KerasJson& node : nodes) layer.calls.push_back(CallReader(layer, loader).Read(node));
}

std::vector<TensorRef> ReadModelPorts(const KerasLayer& model, std::string_view key, KerasLoader& loader) {
  std::vector<TensorRef> ports;
  if (!CollectPorts(MemberOf(*model.config, key), "", ports) || ports.empty()) {
    loader.Report(KerasFault::kBadConfig, fmt::format("{}.{}", model.name, key),
                  fmt::format("'{}' of {} does not list [layer, call, output]", key, model.Describe()));
  }
  return ports;
}

}  // namespace modellint
