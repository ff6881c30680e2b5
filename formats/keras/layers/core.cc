#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "formats/keras/layers/layer_call.h"

namespace modellint {
namespace {

void InferDense(LayerCall& call) {
  const int64_t units = call.Size("units");
  call.Variable("kernel", {call.InputWidth(2), units});
  if (call.Flag("use_bias", true)) call.Variable("bias", {units});
  call.OutputWithWidth(units);
}

void InferEmbedding(LayerCall& call) {
  const int64_t width = call.Size("output_dim");
  call.Variable("embeddings", {call.Size("input_dim"), width});
  if (!call.Flag("tie_weights", true)) call.Variable("reverse_embeddings", {width, call.Size("input_dim")});
  // A reversible one may be called either way.
  if (!call.Input().has_rank() || call.class_name() != "Embedding") return call.Output(Shape());
  call.Output(JoinDims({call.Input().dims(), {width}}));
}

// "ab,bc->ac", or with "..." at the start of the input and the output.
void InferEinsumDense(LayerCall& call) {
  const std::string_view equation = StringIn(call.Argument("equation"));
  const size_t comma = equation.find(',');
  const size_t arrow = equation.find("->");
  if (arrow == std::string_view::npos || comma > arrow || equation.find('_') != std::string_view::npos) {
    return call.Refuse("has the equation {}, which is not of the form \"ab,bc->ac\"",
                       Briefly(call.Argument("equation")));
  }
  const bool is_open = equation.starts_with("...") && equation.substr(arrow + 2).starts_with("...");
  const std::string_view in = equation.substr(0, comma).substr(is_open ? 3 : 0);
  const std::string_view kernel = equation.substr(comma + 1, arrow - comma - 1);
  const std::string_view out = equation.substr(arrow + (is_open ? 5 : 2));
  const KerasJson& given = call.Argument("output_shape");
  KerasDims sizes = given.is_array() ? ShapeIn(given).value_or(Shape()).dims() : KerasDims{call.Size("output_shape")};
  if (!is_open) sizes.insert(sizes.begin(), Shape::kUnknown);
  if (Contains(in, ".") || Contains(out, ".") || sizes.size() != out.size()) {
    call.variables.reset();
    return call.Output(Shape());
  }
  const std::optional<KerasDims> input = is_open ? call.InputOfAtLeast(in.size()) : call.InputOfRank(in.size());
  const size_t leading = input ? input->size() - in.size() : 0;
  const auto size_in_input = [&](char axis) {
    const size_t at = in.find(axis);
    return input && at != std::string_view::npos ? (*input)[leading + at] : Shape::kUnknown;
  };
  for (size_t i = 0; i < out.size(); ++i) {
    if (SizesDiffer(sizes[i], size_in_input(out[i])))
      call.Refuse("cannot keep axis '{}' of {}", out[i], ShapeText(call.Input()));
    sizes[i] = std::max(sizes[i], size_in_input(out[i]));
  }
  KerasDims kernel_dims;
  for (const char axis : kernel) {
    kernel_dims.push_back(out.find(axis) != std::string_view::npos ? sizes[out.find(axis)] : size_in_input(axis));
  }
  call.Variable("kernel", kernel_dims);
  if (const std::string_view bias = StringIn(call.Argument("bias_axes")); !bias.empty()) {
    if (bias.find_first_not_of(out) != std::string_view::npos) call.Refuse("has a bias axis that its output lacks");
    KerasDims bias_dims;
    for (size_t i = out.find_first_of(bias); i < out.size(); ++i) {
      bias_dims.push_back(bias.find(out[i]) != std::string_view::npos ? sizes[i] : 1);
    }
    call.Variable("bias", bias_dims);
  }
  if (!input) return call.Output(Shape());
  call.Output(JoinDims({KerasDims(input->begin(), input->begin() + std::ssize(*input) - std::ssize(in)), sizes}));
}

// The sizes along `axis`.
Shape NormalizedShape(LayerCall& call) {
  const Shape input = call.Input();
  const KerasJson& axis = call.Argument("axis");
  if (!input.has_rank()) return axis.is_array() && axis.size() > 1 ? Shape() : Shape({Shape::kUnknown});
  KerasDims dims;
  for (const size_t at : call.Axes("axis", input.rank())) dims.push_back(input.dims()[at]);
  return Shape(dims);
}

void AddShaped(LayerCall& call, std::string name, const Shape& shape, bool trainable = true) {
  call.variables->push_back({std::move(name), shape, trainable});
}

void AddScaleAndCenter(LayerCall& call, const Shape& shape) {
  const bool is_rms = call.Flag("rms_scaling");
  if (call.Flag("scale", true) || is_rms) AddShaped(call, "gamma", shape);
  if (call.Flag("center", true) && !is_rms) AddShaped(call, "beta", shape);
  KeepShape(call);
}

void InferBatchNormalization(LayerCall& call) {
  Shape shape = NormalizedShape(call);
  if (shape.rank() > 1 || call.Flag("virtual_batch_size")) shape = Shape();
  AddScaleAndCenter(call, shape);
  AddShaped(call, "moving_mean", shape, false);
  AddShaped(call, "moving_variance", shape, false);
  if (!call.Flag("renorm")) return;
  for (const char* name : {"moving_stddev", "renorm_mean", "renorm_stddev"}) AddShaped(call, name, shape, false);
}

void InferLayerNormalization(LayerCall& call) { AddScaleAndCenter(call, NormalizedShape(call)); }

void InferGroupNormalization(LayerCall& call) {
  const Shape shape = NormalizedShape(call);
  const int64_t channels = SizeProduct(shape.dims());
  const int64_t groups = call.Size("groups", 32);
  if (channels > 0 && (groups == 0 || (groups > 0 && channels % groups != 0))) {
    call.Refuse("cannot divide {} into {}", Counted(channels, "channel"), Counted(groups, "group"));
  }
  AddScaleAndCenter(call, shape);
}

void InferRmsNormalization(LayerCall& call) {
  AddShaped(call, "scale", NormalizedShape(call));
  KeepShape(call);
}

void InferNormalization(LayerCall& call) {
  const bool has_no_axis = HasMember(*call.layer().config, "axis") && call.Argument("axis").is_null();
  const Shape shape =
      has_no_axis || call.Argument("axis") == KerasJson::array() ? Shape::Scalar() : NormalizedShape(call);
  if (std::ranges::count(shape.dims(), kOpenSize) > 0)
    call.Refuse("needs a size that its input {} leaves open", ShapeText(call.Input()));
  if (call.Argument("mean").is_null()) {
    AddShaped(call, "mean", shape, false);
    AddShaped(call, "variance", shape, false);
    AddShaped(call, "count", Shape::Scalar(), false);
  }
  KeepShape(call);
}

void InferAlongAxis(LayerCall& call) {
  if (call.Input().rank() > 0) call.Axes("axis", call.Input().rank());
  call.Output(call.Input());
}

void InferPrelu(LayerCall& call) {
  Shape shape;
  if (const std::optional<KerasDims> input = call.InputOfAtLeast(1)) {
    KerasDims dims(input->begin() + 1, input->end());
    for (const int64_t axis : IntegersIn(call.Argument("shared_axes")).value_or(KerasDims())) {
      const int64_t at = axis < 1 ? axis - 1 + std::ssize(dims) : axis - 1;
      if (at < 0 || at >= std::ssize(dims))
        return call.Refuse("shares axis {}, but gets {}", axis, ShapeText(call.Input()));
      dims[static_cast<size_t>(at)] = 1;
    }
    shape = Shape(dims);
  }
  AddShaped(call, "alpha", shape);
  KeepShape(call);
}

void InferSpectralNormalization(LayerCall& call) {
  if (call.layer().parts.empty()) return;
  KerasLayer& inner = call.layer().parts.front();
  call.outputs = call.CallPart(inner, call.inputs());
  if (!inner.variables || inner.variables->empty() || !call.loader().is_keras3()) return call.variables.reset();
  const Shape& kernel = inner.variables->front().shape;
  call.variables->push_back({.name = "kernel", .shape = kernel, .is_borrowed = true});
  call.Variable("vector_u", {1, kernel.rank() > 0 ? kernel.dims().back() : Shape::kUnknown}, false);
}

void InferFlatten(LayerCall& call) {
  const KerasDims dims = call.Input().dims();
  if (dims.empty()) return call.Output(KerasDims{Shape::kUnknown, Shape::kUnknown});
  call.Output(KerasDims{dims[0], SizeProduct(std::span(dims).subspan(1))});
}

void InferReshape(LayerCall& call) {
  const KerasDims input = call.Input().dims();
  const std::optional<KerasDims> wanted = IntegersIn(call.Argument("target_shape"));
  if (!wanted) return call.Output(Shape());
  const int64_t total = input.empty() ? Shape::kUnknown : SizeProduct(std::span(input).subspan(1));
  call.Output(JoinDims({{input.empty() ? Shape::kUnknown : input[0]}, FitNewShape(call, *wanted, total)}));
}

void InferPermute(LayerCall& call) {
  const KerasDims order = IntegersIn(call.Argument("dims")).value_or(KerasDims());
  const KerasDims input = call.InputOfRank(order.size() + 1);
  KerasDims dims = {input[0]};
  for (const int64_t axis : order) {
    dims.push_back(axis > 0 && axis < std::ssize(input) ? input[static_cast<size_t>(axis)] : Shape::kUnknown);
  }
  call.Output(dims);
}

void InferRepeatVector(LayerCall& call) {
  const KerasDims input = call.InputOfRank(2);
  call.Output(KerasDims{input[0], call.Size("n"), input[1]});
}

void InferActivation(LayerCall& call) {
  if (call.Argument("activation").is_object()) return call.Output(Shape());
  KeepShape(call);
}

void InferNothing(LayerCall& /*call*/) {}

constexpr auto kCoreLayers = std::to_array<LayerRow>({
    {"Dense", InferDense, LayerTakes::kTensor},
    {"Embedding", InferEmbedding},
    {"ReversibleEmbedding", InferEmbedding, LayerTakes::kTensor},
    {"EinsumDense", InferEinsumDense, LayerTakes::kTensor},
    {"BatchNormalization SyncBatchNormalization", InferBatchNormalization, LayerTakes::kTensor},
    {"LayerNormalization", InferLayerNormalization},
    {"GroupNormalization", InferGroupNormalization, LayerTakes::kTensor},
    {"RMSNormalization", InferRmsNormalization},
    {"Normalization", InferNormalization},
    {"UnitNormalization", InferAlongAxis},
    {"Softmax", InferAlongAxis, LayerTakes::kTensor},
    {"SpectralNormalization", InferSpectralNormalization, LayerTakes::kTensor},
    {"PReLU", InferPrelu},
    {"Flatten", InferFlatten},
    {"Reshape", InferReshape},
    {"Permute", InferPermute},
    {"RepeatVector", InferRepeatVector},
    {"ReLU LeakyReLU ELU ThresholdedReLU Masking", KeepShape},
    {"Activation", InferActivation, LayerTakes::kAnything},
    {"Dropout AlphaDropout GaussianDropout GaussianNoise ActivityRegularization Identity Layer AddLoss", KeepShape,
     LayerTakes::kAnything},
    {"Lambda TFOpLambda SlicingOpLambda TensorFlowOpLayer InstanceMethod InstanceProperty ClassMethod", InferNothing,
     LayerTakes::kAnything},
});

}  // namespace

KerasDims FitNewShape(LayerCall& call, KerasDims wanted, int64_t total) {
  const auto rest = std::ranges::find(wanted, -1);
  if (rest != wanted.end()) *rest = 1;
  const int64_t given = SizeProduct(wanted);
  const bool is_known = total >= 0 && given > 0;
  if (rest != wanted.end()) *rest = Shape::kUnknown;
  if (rest != wanted.end() ? is_known && total % given != 0 : SizesDiffer(total, given)) {
    call.Refuse("cannot reshape {} to {}", ShapeText(call.Input()), ShapeText(Shape(wanted)));
  } else if (rest != wanted.end() && is_known) {
    *rest = total / given;
  }
  return wanted;
}

LayerTable CoreLayers() { return kCoreLayers; }

}  // namespace modellint
