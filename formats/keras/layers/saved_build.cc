#include "formats/keras/layers/saved_build.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "base/limits.h"
#include "base/text.h"
#include "base/wildcard.h"

namespace modellint {
namespace {

constexpr std::string_view kBuiltForSequences = "LSTM GRU SimpleRNN RNN Bidirectional";
constexpr std::string_view kBuiltForQueries = "MultiHeadAttention GroupedQueryAttention";

// Keras looks only at the sizes that it needs.
Shape SavedBuildShape(const KerasJson& value) {
  if (!value.is_array() || std::ssize(value) > kMaxRank) return Shape::Scalar();
  KerasDims dims;
  for (const KerasJson& size : value) dims.push_back(std::max(IntegerIn(size).value_or(-1), Shape::kUnknown));
  return Shape(dims);
}

std::string WhyNoShapesDict(const KerasJson& shapes, std::string_view required, std::string_view optional) {
  for (const std::string_view key : Split(required, ' ')) {
    if (!MemberOf(shapes, key).is_array()) return fmt::format("has no '{}' in its 'build_config'", key);
  }
  for (const auto& [key, shape] : shapes.items()) {
    if (!MatchesWildcards(required, key) && key != optional)
      return fmt::format("has the unknown '{}' in its 'build_config'", key);
  }
  return {};
}

}  // namespace

std::optional<LayerInputs> SavedBuildInputs(const KerasLayer& layer) {
  if (layer.build_config == nullptr) return std::nullopt;
  const KerasJson& named = MemberOf(*layer.build_config, "shapes_dict");
  const KerasJson& shape = MemberOf(*layer.build_config, "input_shape");
  LayerInputs inputs;
  if (HasMember(*layer.build_config, "input_shape")) {
    inputs.is_list = shape.is_array() && !shape.empty() && shape[0].is_array();
    if (!inputs.is_list) inputs.tensors.push_back(SavedBuildShape(shape));
    for (size_t i = 0; inputs.is_list && i < shape.size(); ++i) inputs.tensors.push_back(SavedBuildShape(shape[i]));
    return inputs;
  }
  for (const char* key :
       {"sequences_shape", "input_shape", "inputs_shape", "query_shape", "value_shape", "key_shape"}) {
    if (MemberOf(named, key).is_array()) inputs.tensors.push_back(SavedBuildShape(MemberOf(named, key)));
  }
  return inputs.tensors.empty() ? std::nullopt : std::optional(inputs);
}

std::string WhyNoBuildConfig(const KerasLayer& layer, const LayerRow& row, bool has_variables) {
  const KerasJson& config = *layer.build_config;
  if (HasMember(config, "input_shape")) {
    const KerasJson& shape = MemberOf(config, "input_shape");
    const bool is_list = shape.is_array() && !shape.empty() && shape[0].is_array();
    if (row.takes == LayerTakes::kOnlyList ? !is_list : row.takes == LayerTakes::kList && shape.size() < 2)
      return "has no list of shapes in its 'build_config'";
    const bool is_short = layer.class_name == "TimeDistributed" && shape.size() < 3 && !is_list;
    return is_short ? "has a shape of fewer than 3 axes in its 'build_config'" : "";
  }
  // Keras then takes it for built.
  if (!HasMember(config, "shapes_dict"))
    return has_variables ? "has no shape in its 'build_config', so it gets no weights" : "";
  const KerasJson& shapes = MemberOf(config, "shapes_dict");
  if (MatchesWildcards(kBuiltForSequences, layer.class_name))
    return WhyNoShapesDict(shapes, "sequences_shape", "initial_state_shape");
  if (MatchesWildcards(kBuiltForQueries, layer.class_name))
    return WhyNoShapesDict(shapes, "query_shape value_shape", "key_shape");
  return {};
}

bool BuildRefuses(const KerasLayer& layer, const LayerRow& row, const LayerInputs& saved) {
  const size_t rank = saved.tensors.front().rank();
  if (MatchesWildcards(kBuiltForQueries, layer.class_name)) {
    return std::ranges::any_of(saved.tensors, [&](const Shape& shape) { return shape.rank() != rank || rank < 3; });
  }
  if (MatchesWildcards(kBuiltForSequences, layer.class_name)) return rank < 3;
  return rank == 0 || row.takes == LayerTakes::kOnlyList ||
         MatchesWildcards("Conv1D Conv2D Conv3D DepthwiseConv* SeparableConv* ConvLSTM* *Normalization",
                          layer.class_name);
}

}  // namespace modellint
