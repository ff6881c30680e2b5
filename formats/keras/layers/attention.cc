#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include "formats/keras/layers/layer_call.h"

namespace modellint {
namespace {

int64_t WidthOf(const Shape& shape) { return shape.rank() > 0 ? shape.dims().back() : Shape::kUnknown; }

struct AttentionInputs {
  explicit AttentionInputs(LayerCall& call)
      : query(call.Input(0, "query")), value(call.Input(1, "value")), key(call.Input(2, "key")) {
    const LayerInputs& inputs = call.inputs();
    if (inputs.tensors.size() < 3 && !inputs.named.contains("key")) key = value;
    if (inputs.saved != nullptr && inputs.tensors.size() < 2 && !inputs.named.contains("value"))
      call.Refuse("gets no value beside its query");
    if (key.rank() == 3 && value.rank() == 3 && SizesDiffer(key.dims()[1], value.dims()[1])) {
      call.Refuse("gets the key {} and the value {}, which differ in length", ShapeText(key), ShapeText(value));
    }
  }

  Shape query;
  Shape value;
  Shape key;
};

void AddProjection(LayerCall& call, std::string_view group, const KerasDims& from, const KerasDims& to) {
  call.Variable("kernel", JoinDims({from, to}), true, group);
  if (call.Flag("use_bias", true)) call.Variable("bias", to, true, group);
}

void OutputAttention(LayerCall& call, const Shape& query, const KerasDims& width) {
  call.Output(query.rank() == 0 ? Shape()
                                : Shape(JoinDims({KerasDims(query.dims().begin(), query.dims().end() - 1), width})));
  const SavedCall* saved = call.inputs().saved;
  if (saved != nullptr && saved->keywords != nullptr &&
      IsTruthy(MemberOf(*saved->keywords, "return_attention_scores"))) {
    call.Output(Shape());
  }
}

void InferMultiHead(LayerCall& call) {
  const AttentionInputs in(call);
  if (in.query.rank() > 0 && in.value.rank() > 0 && in.query.rank() != in.value.rank()) {
    call.Refuse("gets the query {} and the value {}, which differ in rank", ShapeText(in.query), ShapeText(in.value));
  }
  const int64_t heads = call.Size("num_heads");
  const KerasDims keys = {heads, call.Size("key_dim")};
  const KerasDims values = {heads, call.Flag("value_dim") ? call.Size("value_dim") : keys[1]};
  const KerasDims width = call.Flag("output_shape") ? IntegersIn(call.Argument("output_shape")).value_or(KerasDims{-1})
                                                    : KerasDims{WidthOf(in.query)};
  AddProjection(call, "query_dense", {WidthOf(in.query)}, keys);
  AddProjection(call, "key_dense", {WidthOf(in.key)}, keys);
  if (call.Flag("use_gate")) AddProjection(call, "gate_dense", {WidthOf(in.query)}, values);
  AddProjection(call, "value_dense", {WidthOf(in.value)}, values);
  AddProjection(call, "output_dense", values, width);
  OutputAttention(call, in.query, width);
}

void InferGroupedQuery(LayerCall& call) {
  const AttentionInputs in(call);
  for (const Shape& input : {in.query, in.value}) {
    if (input.has_rank() && input.rank() != 3) call.Refuse("needs inputs with 3 axes, but gets {}", ShapeText(input));
  }
  if (SizesDiffer(WidthOf(in.query), WidthOf(in.value))) {
    call.Refuse("gets the query {} and the value {}, which differ in width", ShapeText(in.query), ShapeText(in.value));
  }
  const KerasDims queries = {call.Size("num_query_heads"), call.Size("head_dim")};
  const KerasDims keys = {call.Size("num_key_value_heads"), call.Size("head_dim")};
  const KerasDims width = {WidthOf(in.query)};
  AddProjection(call, "query_dense", width, queries);
  AddProjection(call, "key_dense", {WidthOf(in.key)}, keys);
  if (call.Flag("use_gate")) AddProjection(call, "gate_dense", width, queries);
  AddProjection(call, "value_dense", {WidthOf(in.value)}, keys);
  AddProjection(call, "output_dense", queries, width);
  OutputAttention(call, in.query, width);
}

void InferPlainAttention(LayerCall& call) {
  const size_t count = call.inputs().tensors.size();
  if (count < 2 || (count > 3 && call.inputs().saved != nullptr && call.inputs().saved->positional == 1)) {
    return call.Refuse("takes 2 or 3 inputs, but gets {}", count);
  }
  const AttentionInputs in(call);
  const bool is_additive = call.class_name() == "AdditiveAttention";
  const bool is_concat = StringIn(call.Argument("score_mode")) == "concat";
  const bool broadcasts = (is_additive || is_concat) && (WidthOf(in.query) == 1 || WidthOf(in.key) == 1);
  if (!broadcasts && SizesDiffer(WidthOf(in.query), WidthOf(in.key))) {
    call.Refuse("gets the query {} and the key {}, which differ in width", ShapeText(in.query), ShapeText(in.key));
  }
  if (call.Flag("use_scale", is_additive)) {
    // Keras 2 takes the width of the value.
    const int64_t width = WidthOf(call.loader().is_keras3() ? in.query : in.value);
    call.Variable("scale", is_additive ? KerasDims{width} : KerasDims());
  }
  if (is_concat && !is_additive) call.Variable("concat_score_weight", {});
  OutputAttention(call, in.query.rank() == in.value.rank() ? in.query : Shape(), {WidthOf(in.value)});
}

constexpr auto kAttentionLayers = std::to_array<LayerRow>({
    {"MultiHeadAttention", InferMultiHead, LayerTakes::kAnything},
    {"GroupedQueryAttention", InferGroupedQuery, LayerTakes::kAnything},
    {"Attention AdditiveAttention", InferPlainAttention, LayerTakes::kList},
});

}  // namespace

LayerTable AttentionLayers() { return kAttentionLayers; }

}  // namespace modellint
