#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include "formats/keras/layers/layer_call.h"

namespace modellint {
namespace {

// Keras 2 keeps tables and the state of random generators among the weights of some releases.
void ForgetStateOfKeras2(LayerCall& call) {
  if (!call.loader().is_keras3()) call.variables.reset();
}

void InferAugmentation(LayerCall& call) {
  ForgetStateOfKeras2(call);
  KeepShape(call);
}

// A list of factors widens an input of one channel.
void InferRescaling(LayerCall& call) {
  if (call.Argument("scale").is_structured() || call.Argument("offset").is_structured()) {
    const KerasDims dims = call.Input().dims();
    if (call.inputs().tensors.size() > 1 || std::ranges::count(dims, 1) > 0) return call.Output(Shape());
  }
  KeepShape(call);
}

void InferResizing(LayerCall& call) {
  ForgetStateOfKeras2(call);
  if (call.inputs().tensors.size() > 1) return;
  std::optional<KerasDims> dims = call.InputOfAtLeast(3);
  if (!dims) return call.Output(Shape());
  const size_t height = dims->size() - (call.IsChannelsFirst() ? 2 : 3);
  (*dims)[height] = call.Size("height");
  (*dims)[height + 1] = call.Size("width");
  call.Output(*dims);
}

// The number of columns of an encoding.
int64_t DepthOf(const LayerCall& call) {
  if (call.class_name() == "CategoryEncoding") return call.Size("num_tokens");
  if (call.class_name() == "Hashing") return call.Size("num_bins");
  if (call.Argument("bin_boundaries").is_array()) return std::ssize(call.Argument("bin_boundaries")) + 1;
  return call.Flag("pad_to_max_tokens") ? call.Size("max_tokens") : Shape::kUnknown;
}

void InferEncoding(LayerCall& call) {
  ForgetStateOfKeras2(call);
  const std::string_view mode = StringIn(call.Argument("output_mode"));
  if (mode.starts_with("tf") || call.class_name() == "Discretization") call.variables.reset();
  const bool is_text = call.class_name() == "TextVectorization";
  const Shape input = call.Input();
  if (is_text && call.Flag("split") && input.rank() == 2 && input.dims()[1] > 1) {
    call.Refuse("splits one text in each row, but gets {}", ShapeText(input));
  } else if (is_text && call.Flag("split") && input.rank() > 2 && mode == "int") {
    call.Output(KerasDims(input.rank(), Shape::kUnknown));
  } else if (is_text && call.Flag("split") && (input.rank() == 1 || input.rank() == 2)) {
    call.Output(KerasDims{input.dims()[0], mode == "int" ? call.Size("output_sequence_length") : DepthOf(call)});
  } else if (!is_text && mode == "int") {
    call.Output(input);
  } else if (!is_text && input.rank() == 2 && (mode == "multi_hot" || mode == "count")) {
    call.OutputWithWidth(DepthOf(call));
  } else {
    call.Output(Shape());
  }
}

void InferMelSpectrogram(LayerCall& call) {
  if (call.Input().rank() != 2) return call.Output(Shape());
  call.Output(KerasDims{call.Input().dims()[0], call.Size("num_mel_bins", 128), Shape::kUnknown});
}

constexpr auto kPreprocessingLayers = std::to_array<LayerRow>({
    {"Resizing CenterCrop RandomCrop", InferResizing, LayerTakes::kAnything},
    {"Rescaling", InferRescaling, LayerTakes::kAnything},
    {"RandomHeight RandomWidth HashedCrossing MaxNumBoundingBoxes", ForgetStateOfKeras2, LayerTakes::kAnything},
    {"Rand* AugMix AutoContrast ContrastLimited* CutMix Equalization MixUp Solarization", InferAugmentation,
     LayerTakes::kAnything},
    {"TextVectorization StringLookup IntegerLookup Hashing Discretization CategoryEncoding", InferEncoding,
     LayerTakes::kTensor},
    {"MelSpectrogram", InferMelSpectrogram},
});

}  // namespace

LayerTable PreprocessingLayers() { return kPreprocessingLayers; }

}  // namespace modellint
