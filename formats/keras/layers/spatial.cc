#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "formats/keras/layers/layer_call.h"

namespace modellint {
namespace {

// A layer's input, taken apart by its data format.
struct Image {
  explicit Image(LayerCall& call) : is_channels_first(call.IsChannelsFirst()) {
    const KerasDims dims = call.InputOfRank(call.spatial_rank() + 2);
    batch = dims[0];
    channels = is_channels_first ? dims[1] : dims.back();
    sizes.assign(dims.begin() + (is_channels_first ? 2 : 1), dims.end() - (is_channels_first ? 0 : 1));
  }

  KerasDims With(const KerasDims& new_sizes, int64_t new_channels) const {
    return is_channels_first ? JoinDims({{batch, new_channels}, new_sizes})
                             : JoinDims({{batch}, new_sizes, {new_channels}});
  }

  bool is_channels_first;
  int64_t batch = Shape::kUnknown;
  int64_t channels = Shape::kUnknown;
  KerasDims sizes;
};

bool IsUnpadded(const LayerCall& call) {
  const std::string padding = ToLower(StringIn(call.Argument("padding")));
  return padding != "same" && padding != "causal";
}

int64_t Dilated(int64_t window, int64_t rate) {
  return window > 0 ? SizePlus(SizeTimes(window - 1, rate), 1) : Shape::kUnknown;
}

void FinishConvolution(LayerCall& call, const Image& image, int64_t filters) {
  if (call.Flag("use_bias", true)) call.Variable("bias", {filters});
  call.Output(image.With(
      SlideWindow(call, image.sizes, call.Sizes("kernel_size", Shape::kUnknown), call.Sizes("strides", 1)), filters));
}

void InferConvolution(LayerCall& call) {
  const Image image(call);
  const int64_t groups = std::max<int64_t>(call.Size("groups", 1), 1);
  if (image.channels > 0 && image.channels % groups != 0) {
    call.Refuse("cannot divide {} into {} groups", Counted(image.channels, "channel"), groups);
  }
  const int64_t filters = call.Size("filters");
  call.Variable("kernel", JoinDims({call.Sizes("kernel_size", Shape::kUnknown),
                                    {image.channels < 0 ? image.channels : image.channels / groups, filters}}));
  FinishConvolution(call, image, filters);
  // Keras 2 takes further axes for the batch.
  if (!call.loader().is_keras3() && call.Input().rank() > call.spatial_rank() + 2) {
    call.refusal.clear();
    call.outputs = {Shape()};
  }
}

void InferDepthwise(LayerCall& call) {
  const Image image(call);
  const int64_t multiplier = call.Size("depth_multiplier", 1);
  const bool is_separable = call.class_name().starts_with("Separable");
  call.Variable(is_separable || !call.loader().is_keras3() ? "depthwise_kernel" : "kernel",
                JoinDims({call.Sizes("kernel_size", Shape::kUnknown), {image.channels, multiplier}}));
  const int64_t depth = SizeTimes(image.channels, multiplier);
  if (is_separable)
    call.Variable("pointwise_kernel", JoinDims({KerasDims(call.spatial_rank(), 1), {depth, call.Size("filters")}}));
  FinishConvolution(call, image, is_separable ? call.Size("filters") : depth);
}

void InferTransposed(LayerCall& call) {
  const Image image(call);
  const int64_t filters = call.Size("filters");
  const KerasDims window = call.Sizes("kernel_size", Shape::kUnknown);
  const KerasDims strides = call.Sizes("strides", 1);
  const KerasDims rates = call.Sizes("dilation_rate", 1);
  call.Variable("kernel", JoinDims({window, {filters, image.channels}}));
  if (call.Flag("use_bias", true)) call.Variable("bias", {filters});
  const KerasDims extra = call.Sizes("output_padding", Shape::kUnknown);
  KerasDims sizes = image.sizes;
  for (size_t i = 0; i < sizes.size(); ++i) {
    const int64_t reach = Dilated(window[i], rates[i]);
    const int64_t stretched = SizeTimes(sizes[i], strides[i]);
    if (reach < 0 || stretched <= 0) {
      sizes[i] = Shape::kUnknown;
    } else if (extra[i] >= 0) {
      sizes[i] = stretched - strides[i] + (IsUnpadded(call) ? reach : reach % 2) + extra[i];
    } else {
      sizes[i] = stretched + (IsUnpadded(call) ? std::max<int64_t>(reach - strides[i], 0) : 0);
    }
  }
  call.Output(image.With(sizes, filters));
}

void InferLocallyConnected(LayerCall& call) {
  const Image image(call);
  const int64_t filters = call.Size("filters");
  const KerasDims window = call.Sizes("kernel_size", Shape::kUnknown);
  const KerasDims sizes = SlideWindow(call, image.sizes, window, call.Sizes("strides", 1));
  call.Variable("kernel", {SizeProduct(sizes), SizeTimes(SizeProduct(window), image.channels), filters});
  if (call.Size("implementation", 1) != 1) call.variables->back().shape = Shape();
  if (call.Flag("use_bias", true)) call.Variable("bias", JoinDims({sizes, {filters}}));
  call.Output(image.With(sizes, filters));
}

void InferPooling(LayerCall& call) {
  const Image image(call);
  const KerasDims window = call.Sizes("pool_size", 2);
  const KerasDims strides = call.Argument("strides").is_null() ? window : call.Sizes("strides", 1);
  call.Output(image.With(SlideWindow(call, image.sizes, window, strides), image.channels));
}

void InferGlobalPooling(LayerCall& call) {
  const Image image(call);
  call.Output(image.With(KerasDims(call.Flag("keepdims") ? image.sizes.size() : 0, 1), image.channels));
}

void InferAdaptivePooling(LayerCall& call) {
  const Image image(call);
  call.Output(image.With(call.Sizes("output_size", Shape::kUnknown), image.channels));
}

void InferUpSampling(LayerCall& call) {
  const Image image(call);
  KerasDims sizes = call.Sizes("size", 2);
  std::ranges::transform(sizes, image.sizes, sizes.begin(), SizeTimes);
  call.Output(image.With(sizes, image.channels));
}

// Both ends of one axis together.
int64_t MarginOf(const KerasJson& margins, size_t axis, size_t rank) {
  if (margins.is_null()) return 2;
  const std::optional<KerasDims> ends =
      IntegersIn(rank > 1 && margins.size() == rank && margins.is_array() ? margins[axis] : margins);
  return ends && !ends->empty() ? SizePlus(ends->front(), ends->back()) : Shape::kUnknown;
}

void InferZeroPadding(LayerCall& call) {
  Image image(call);
  for (size_t i = 0; i < image.sizes.size(); ++i) {
    image.sizes[i] = SizePlus(image.sizes[i], MarginOf(call.Argument("padding"), i, image.sizes.size()));
  }
  call.Output(image.With(image.sizes, image.channels));
}

void InferCropping(LayerCall& call) {
  Image image(call);
  const KerasJson& cropping = call.Argument("cropping");
  for (size_t i = 0; i < image.sizes.size(); ++i) {
    const int64_t margin =
        cropping.is_null() && image.sizes.size() == 2 ? 0 : MarginOf(cropping, i, image.sizes.size());
    int64_t& size = image.sizes[i];
    if (size > 0 && margin >= size && call.loader().is_keras3())
      call.Refuse("crops away all of {}", ShapeText(call.Input()));
    size = size >= margin && margin >= 0 ? size - margin : Shape::kUnknown;
  }
  call.Output(image.With(image.sizes, image.channels));
}

void InferSpatialDropout(LayerCall& call) { call.Output(call.InputOfRank(call.spatial_rank() + 2)); }

constexpr auto kSpatialLayers = std::to_array<LayerRow>({
    {"Conv1D Conv2D Conv3D", InferConvolution},
    {"DepthwiseConv* SeparableConv*", InferDepthwise},
    {"Conv*Transpose", InferTransposed},
    {"LocallyConnected*", InferLocallyConnected},
    {"MaxPooling* AveragePooling*", InferPooling},
    {"GlobalAveragePooling1D", InferGlobalPooling, LayerTakes::kTensor},
    {"Global*", InferGlobalPooling},
    {"Adaptive*", InferAdaptivePooling},
    {"UpSampling*", InferUpSampling},
    {"ZeroPadding*", InferZeroPadding},
    {"Cropping*", InferCropping},
    {"SpatialDropout*", InferSpatialDropout, LayerTakes::kTensor},
});

}  // namespace

KerasDims SlideWindow(LayerCall& call, std::span<const int64_t> sizes, const KerasDims& window,
                      const KerasDims& strides) {
  const KerasDims rates = call.Sizes("dilation_rate", 1);
  KerasDims result(sizes.size(), Shape::kUnknown);
  for (size_t i = 0; i < sizes.size(); ++i) {
    const int64_t reach = IsUnpadded(call) ? Dilated(window[i], rates[i]) : 1;
    if (sizes[i] < 0 || reach < 0 || strides[i] <= 0) continue;
    // Some releases let an output of size 0 pass.
    const int64_t span = sizes[i] - reach + strides[i];
    if (span < 0)
      call.Refuse("has a window of {}, which is larger than its input {}", ShapeText(Shape(window)),
                  ShapeText(call.Input()));
    if (span >= 0) result[i] = span / strides[i];
  }
  return result;
}

LayerTable SpatialLayers() { return kSpatialLayers; }

}  // namespace modellint
