// Convolution, pooling, normalisation, activations, losses and images.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "formats/tensorflow/shapes/op_table.h"

namespace modellint::shapes {
namespace {

// Where an op's `data_format` puts the dimensions of a batch of images.
struct Layout {
  size_t rank = 0;
  bool channels_first = false;

  size_t channel() const { return channels_first ? 1 : rank - 1; }
  size_t spatial(size_t i) const { return i + (channels_first ? 2 : 1); }
  size_t spatial_count() const { return rank - 2; }
};

// The op's definition lists the formats that it allows; those with packed channels are not followed.
Layout LayoutOf(OpContext& op, size_t rank) {
  const std::string_view format = op.String("data_format");
  const bool channels_first = format == "NCHW" || format == "NCDHW";
  if (!channels_first && format != "NHWC" && format != "NDHWC") op.GiveUp();
  return {.rank = rank, .channels_first = channels_first};
}

// An attr with a positive number for each dimension. Always has `layout.rank` of them.
Dims PerDimension(OpContext& op, std::string_view attr, const Layout& layout, bool one_for_channels) {
  Dims values = Joined(op.Ints(attr), {});
  // AvgPool never reads its stride over the channels.
  if (attr == "strides" && op.node().op() == "AvgPool" && values.size() == layout.rank) values[layout.channel()] = 1;
  if (values.size() != layout.rank) {
    op.BadAttr(attr, "is {}, but needs {} values, one for each dimension", ValuesText(values), layout.rank);
  } else if (std::ranges::any_of(values, [](int64_t value) { return value < 1; })) {
    op.BadAttr(attr, "is {}, but its values must be positive", ValuesText(values));
  } else if (values[0] != 1 || (one_for_channels && values[layout.channel()] != 1)) {
    op.BadAttr(attr, "is {}, but must be 1 for the batch{}", ValuesText(values),
               one_for_channels ? " and the channels" : "");
  }
  return op.ok() ? values : Dims(layout.rank, 1);
}

// How a window moves over the input.
class Window {
 public:
  Window(OpContext& op, const Layout& layout, bool is_convolution)
      : op_(op),
        padding_(op.String("padding")),
        strides_(PerDimension(op, "strides", layout, is_convolution)),
        dilations_(is_convolution ? PerDimension(op, "dilations", layout, true) : Dims(layout.rank, 1)) {
    if (padding_ != "SAME" && padding_ != "VALID" && padding_ != "EXPLICIT") op.GiveUp();
    if (FindAttrDef(*op.node().op_def(), kPaddings) == nullptr) return;
    paddings_ = op.Ints(kPaddings);
    const size_t wanted = padding_ == "EXPLICIT" ? 2 * layout.rank : 0;
    if (paddings_.size() != wanted) {
      op.BadAttr(kPaddings, "is {}, but {} padding needs {} values", ValuesText(paddings_), padding_, wanted);
    } else if (std::ranges::any_of(paddings_, [](int64_t value) { return value < 0; })) {
      op.BadAttr(kPaddings, "is {}, but its values must not be negative", ValuesText(paddings_));
    } else if (wanted > 0 && (PaddingOf(0) != 0 || PaddingOf(layout.channel()) != 0)) {
      op.BadAttr(kPaddings, "is {}, but must be 0 for the batch and the channels", ValuesText(paddings_));
    }
  }

  // How many positions a window of `extent` has along dimension `axis`, of `size`.
  int64_t Positions(size_t axis, int64_t size, int64_t extent) const {
    if (size == kAnySize || !op_.ok()) return kAnySize;
    const int64_t stride = strides_[axis];
    if (padding_ == "SAME") return size / stride + (size % stride != 0 ? 1 : 0);
    const int64_t padded = AddSizes(size, PaddingOf(axis));
    const int64_t reach = extent == 0 ? 0 : AddSizes(MultiplySizes(extent - 1, dilations_[axis]), 1);
    if (padded == kAnySize || reach == kAnySize) return kAnySize;
    if (padded < reach) op_.Misfit("a window of {} does not fit dimension {}, of size {}", reach, axis, padded);
    return padded < reach ? kAnySize : AddSizes((padded - reach) / stride, 1);
  }

 private:
  static constexpr std::string_view kPaddings = "explicit_paddings";

  int64_t PaddingOf(size_t axis) const {
    return paddings_.empty() ? 0 : AddSizes(paddings_[2 * axis], paddings_[2 * axis + 1]);
  }

  OpContext& op_;
  std::string_view padding_;
  Dims strides_;
  Dims dilations_;
  std::span<const int64_t> paddings_;
};

// A convolution may split its channels into groups of the filter's depth.
int64_t GroupedChannels(OpContext& op, int64_t channels, int64_t depth, int64_t filters) {
  if (channels == kAnySize || depth == kAnySize) return filters;
  if (depth == 0 || channels == 0 || channels % depth != 0) {
    op.Misfit("the input has {} channels, which is no positive multiple of the filter's depth of {}", channels, depth);
  } else if (filters != kAnySize && filters % (channels / depth) != 0) {
    op.Misfit("{} filters cannot be shared among {} groups of channels", filters, channels / depth);
  }
  return filters;
}

Dims Convolved(OpContext& op, const Dims& input, const Dims& filter, bool depthwise) {
  const Layout layout = LayoutOf(op, input.size());
  const Window window(op, layout, true);
  Dims dims = input;
  int64_t& channels = dims[layout.channel()];
  const int64_t depth = filter[layout.rank - 2];
  channels = depthwise
                 ? MultiplySizes(op.Same(channels, depth, "the channels of the input and the filter"), filter.back())
                 : GroupedChannels(op, channels, depth, filter.back());
  for (size_t i = 0; i < layout.spatial_count(); ++i) {
    dims[layout.spatial(i)] = window.Positions(layout.spatial(i), input[layout.spatial(i)], filter[i]);
  }
  return dims;
}

template <int64_t kRank, bool kDepthwise = false>
void Convolution(OpContext& op) {
  const Dims input = op.WithRank(0, kRank);
  const Dims filter = op.WithRank(1, kRank);
  op.Set(0, Convolved(op, input, filter, kDepthwise));
}

// The gradient for input `kWanted` of a convolution, whose shape stands at that position as a vector.
template <int64_t kRank, size_t kWanted, bool kDepthwise = false>
void ConvolutionGradient(OpContext& op) {
  const Dims* wanted = op.AsShape(kWanted);
  // Only the height and width may be given.
  if (wanted != nullptr && kWanted == 0 && wanted->size() == 2) wanted = nullptr;
  if (wanted != nullptr) op.Same(RankOf(*wanted), kRank, "the number of sizes and the rank of the convolution");
  const Dims result = wanted != nullptr && op.ok() ? *wanted : AnyOfRank(kRank);
  op.Set(0, result);
  if (!op.certain()) {
    Convolved(op, AnyOfRank(kRank), AnyOfRank(kRank), kDepthwise);
    return;
  }
  const Dims other = op.WithRank(1 - kWanted, kRank);
  const Dims forward = Convolved(op, kWanted == 0 ? result : other, kWanted == 0 ? other : result, kDepthwise);
  op.Same(op.Intern(forward), op.DimsOf(2), "the shapes of the convolution's result and of input 'out_backprop'");
}

template <int64_t kRank>
void Pooling(OpContext& op) {
  const Layout layout = LayoutOf(op, kRank);
  const Dims extents = PerDimension(op, "ksize", layout, false);
  const Window window(op, layout, false);
  Dims dims = op.WithRank(0, kRank);
  for (size_t axis = 1; axis < layout.rank; ++axis) dims[axis] = window.Positions(axis, dims[axis], extents[axis]);
  // Only MaxPool pools across channels.
  if (op.node().op() != "MaxPool") dims[layout.channel()] = op.WithRank(0, kRank)[layout.channel()];
  op.Set(0, dims);
}

void BiasAdd(OpContext& op) {
  const bool channels_first = op.node().StringAttr("data_format") == "NCHW";
  const Dims* input = op.WithRankAtLeast(0, channels_first && op.importing() ? 3 : 2);
  const int64_t bias = op.WithRank(1, 1)[0];
  if (input == nullptr) return;
  Dims dims = *input;
  int64_t& channels = channels_first ? dims[1] : dims.back();
  channels = op.Same(channels, bias, "the number of channels and the length of the bias");
  op.Set(0, dims);
}

void BiasGradient(OpContext& op) {
  const bool channels_first = op.String("data_format") == "NCHW";
  const Dims* input = op.WithRankAtLeast(0, 2);
  if (input != nullptr) op.Set(0, Dims{channels_first ? (*input)[1] : input->back()});
}

// `images` come first among the inputs, and are followed by `vectors` with a value for each channel.
void NormalizeBatch(OpContext& op, size_t images, size_t vectors, size_t vector_outputs) {
  const auto rank = static_cast<int64_t>(op.String("data_format").size());
  const Layout layout = LayoutOf(op, rank);
  if (!op.ok()) return;
  Dims dims = op.WithRank(0, rank);
  int64_t& channels = dims[layout.channel()];
  for (size_t i = 1; i < images + vectors; ++i) {
    const int64_t size = i < images ? op.WithRank(i, rank)[layout.channel()] : op.WithRank(i, 1)[0];
    if (!Compatible(channels, size))
      return op.Misfit("{} is for {} channels, but there are {}", op.NameOf(i), size, channels);
    channels = std::max(channels, size);
  }
  op.Set(0, dims);
  for (size_t i = 1; i <= vector_outputs; ++i) op.Set(i, Dims{channels});
}

void BatchNorm(OpContext& op) {
  const tensorflow::AttrValue* factor = op.node().Attr("exponential_avg_factor");
  // Training leaves the running mean and variance empty, unless it updates them.
  const bool reads_statistics = !op.Bool("is_training") || (factor != nullptr && factor->f() != 1.0F);
  NormalizeBatch(op, 1, reads_statistics && (op.importing() || !op.Bool("is_training")) ? 4 : 2,
                 op.importing() ? 4 : 2);
}

void BatchNormGradient(OpContext& op) {
  NormalizeBatch(op, 2, op.importing() ? 3 : 1, 2);
  for (const size_t unused : {3, 4}) op.Set(unused, Dims{0});
}

void CrossEntropy(OpContext& op) {
  const Dims* logits = op.DimsOf(0);
  const Dims* labels = op.DimsOf(1);
  const Dims* dims = Broadcast(op, logits, labels);
  // Of an input of unknown rank, the importer assumes that it is like the other one.
  if (op.importing() && (logits == nullptr || labels == nullptr)) dims = op.pool().Merge(logits, labels);
  if (dims == nullptr) return;
  op.Same(RankOf(*dims), 2, "the rank of the logits and that of a matrix");
  if (!op.ok()) return;
  op.Set(0, Dims{dims->front()});
  op.Set(1, dims);
}

template <bool kToDepth>
void MoveBlocks(OpContext& op) {
  const Layout layout = LayoutOf(op, 4);
  const int64_t block = op.Int("block_size");
  Dims dims = op.WithRank(0, 4);
  if (block < 1) return op.GiveUp();
  for (size_t axis = 1; axis < layout.rank; ++axis) {
    const int64_t factor = axis == layout.channel() ? MultiplySizes(block, block) : block;
    if ((axis == layout.channel()) == kToDepth || dims[axis] == kAnySize || factor == kAnySize) {
      dims[axis] = MultiplySizes(dims[axis], factor);
    } else if (dims[axis] % factor == 0) {
      dims[axis] /= factor;
    } else {
      return op.Misfit("dimension {} has size {}, which is no multiple of {}", axis, dims[axis], factor);
    }
  }
  op.Set(0, dims);
}

template <bool kToBatch>
void MoveBatch(OpContext& op) {
  const Values* blocks = op.Constant(1);
  const Values* margins = op.Constant(2);
  const Dims* input = blocks != nullptr ? op.WithRankAtLeast(0, RankOf(*blocks) + 1) : nullptr;
  if (input == nullptr) return;
  if (std::ranges::any_of(*blocks, [](int64_t block) { return block < 1; })) {
    return op.Misfit("the block sizes {} must be positive", ValuesText(*blocks));
  }
  const auto divided = [&op](int64_t size, int64_t by) {
    if (size == kAnySize || by == kAnySize) return kAnySize;
    if (size % by != 0) op.Misfit("size {} is no multiple of the block size {}", size, by);
    return size / by;
  };
  Dims dims = *input;
  dims[0] = kToBatch ? MultiplySizes(dims[0], Product(*blocks)) : divided(dims[0], Product(*blocks));
  for (size_t i = 0; i < blocks->size(); ++i) {
    const int64_t margin = margins != nullptr ? AddSizes((*margins)[2 * i], (*margins)[2 * i + 1]) : kAnySize;
    int64_t& size = dims[i + 1];
    size = kToBatch ? divided(AddSizes(size, margin), (*blocks)[i]) : MultiplySizes(size, (*blocks)[i]);
    if (!kToBatch) size = margin == kAnySize || size < margin ? kAnySize : size - margin;
  }
  op.Set(0, dims);
}

void Resize(OpContext& op) {
  if (op.node().BoolAttr("align_corners") == true && op.node().BoolAttr("half_pixel_centers") == true) {
    op.BadAttr("align_corners", "is set together with 'half_pixel_centers'");
  }
}

void DecodeImage(OpContext& op) {
  const int64_t channels = op.Int("channels");
  if (channels < 0) return op.BadAttr("channels", "is {}, but must not be negative", channels);
  op.Set(0, Dims{kAnySize, kAnySize, channels > 0 ? channels : kAnySize});
}

constexpr OpRow kNeuralOps[] = {
    {"Elu LeakyRelu Relu Relu6 Selu Softplus Softsign FakeQuantWithMinMaxArgs", "S -> S"},
    {"EluGrad LeakyReluGrad Relu6Grad ReluGrad SeluGrad SoftplusGrad SoftsignGrad", "S S -> S"},
    {"LogSoftmax Softmax", "[S,c] -> [S,c]"},
    {"FakeQuantWithMinMaxVarsPerChannel", "[S,c] [c] [c] -> [S,c]"},
    {"FakeQuantWithMinMaxVars", "S [] [] -> S"},
    {"SoftmaxCrossEntropyWithLogits", "", CrossEntropy},
    {"SparseSoftmaxCrossEntropyWithLogits", "[b,c] [b] -> [b] [b,c]"},
    {"BiasAdd BiasAddV1", "", BiasAdd},
    {"BiasAddGrad", "-> [?]", BiasGradient},

    {"Conv2D", "", Convolution<4>},
    {"Conv3D", "", Convolution<5>},
    {"DepthwiseConv2dNative", "", Convolution<4, true>},
    {"Conv2DBackpropInput", "_ [?,?,?,?] [?,?,?,?]", ConvolutionGradient<4, 0>},
    {"Conv2DBackpropFilter", "", ConvolutionGradient<4, 1>},
    {"Conv3DBackpropInputV2", "", ConvolutionGradient<5, 0>},
    {"Conv3DBackpropFilterV2", "", ConvolutionGradient<5, 1>},
    {"DepthwiseConv2dNativeBackpropInput", "", ConvolutionGradient<4, 0, true>},
    {"DepthwiseConv2dNativeBackpropFilter", "", ConvolutionGradient<4, 1, true>},
    {"AvgPool MaxPool", "", Pooling<4>},
    {"AvgPool3D MaxPool3D", "", Pooling<5>},
    {"LRN MaxPoolGrad", "[a,b,c,d] -> [a,b,c,d]"},
    {"AvgPoolGrad", "$[a,b,c,d] -> [a,b,c,d]"},
    {"FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", "", BatchNorm},
    {"FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3", "", BatchNormGradient},

    {"SpaceToDepth", "", MoveBlocks<true>},
    {"DepthToSpace", "", MoveBlocks<false>},
    {"SpaceToBatchND", "_ [m] [m,2]", MoveBatch<true>},
    {"BatchToSpaceND", "_ [m] [m,2]", MoveBatch<false>},
    {"ResizeArea ResizeBicubic ResizeBilinear ResizeNearestNeighbor", "[b,?,?,c] $[h,w] -> [b,h,w,c]", Resize},
    {"CropAndResize", "[?,?,?,c] [n,4] [n] $[h,w] -> [n,h,w,c]"},
    {"NonMaxSuppressionV2 NonMaxSuppressionV3", "[n,4] [n] [] [] [] -> [?]"},
    {"HSVToRGB RGBToHSV", "[S,3] -> [S,3]"},
    {"DecodeBmp DecodeJpeg DecodePng", "[]", DecodeImage},
};

}  // namespace

std::span<const OpRow> NeuralOps() { return kNeuralOps; }

}  // namespace modellint::shapes
