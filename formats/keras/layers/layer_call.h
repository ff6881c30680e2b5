#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "formats/keras/config/layer.h"
#include "formats/keras/config/loader.h"

namespace modellint {

// Negative for unknown.
using KerasDims = std::vector<int64_t>;
// A size that an input layer leaves open, and so is unknown to Keras too.
inline constexpr int64_t kOpenSize = -2;
// Nothing if not even their number is known.
using LayerOutputs = std::optional<std::vector<Shape>>;

struct LayerInputs {
  std::vector<Shape> tensors{};
  bool is_list = false;
  std::map<std::string, std::vector<Shape>> named{};
  const SavedCall* saved = nullptr;  // Null outside a functional model.
};

// One call of a built-in layer, for the function that says what it makes of its inputs. Every method is safe on any
// config and input, also after Refuse.
class LayerCall {
 public:
  using PartCaller = std::function<LayerOutputs(KerasLayer& part, const LayerInputs& inputs)>;

  LayerCall(KerasLayer& layer, const LayerInputs& inputs, const KerasLoader& loader, PartCaller call_part);

  KerasLayer& layer() const { return layer_; }
  const std::string& class_name() const { return layer_.class_name; }
  const KerasLoader& loader() const { return loader_; }
  const LayerInputs& inputs() const { return inputs_; }
  size_t spatial_rank() const;
  LayerOutputs CallPart(KerasLayer& part, const LayerInputs& inputs) const { return call_part_(part, inputs); }

  const KerasJson& Argument(std::string_view name) const { return MemberOf(*layer_.config, name); }
  bool Flag(std::string_view name, bool absent = false) const;
  // Unknown if it is no size.
  int64_t Size(std::string_view name, int64_t absent = Shape::kUnknown) const;
  // One for each spatial axis.
  KerasDims Sizes(std::string_view name, int64_t absent) const;
  bool IsChannelsFirst() const;
  // The axes that an argument names, from 0 and sorted. Refuses those that the rank lacks.
  std::vector<size_t> Axes(std::string_view name, size_t rank);

  // By position, or else by keyword. Of unknown rank if it is absent.
  Shape Input(size_t index = 0, const std::string& keyword = {}) const;
  // A positional argument as the config has it, tensor or not.
  const KerasJson& Operand(size_t index) const;
  KerasDims InputOfRank(size_t rank);
  // Nothing if the rank is unknown or too low.
  std::optional<KerasDims> InputOfAtLeast(size_t rank);
  // The size of the last axis.
  int64_t InputWidth(size_t least_rank);

  void Variable(std::string name, KerasDims dims, bool trainable = true, std::string_view group = {});
  void Output(KerasDims dims);
  void Output(Shape shape);
  // The input's shape with another last size.
  void OutputWithWidth(int64_t width);

  // The message follows the layer's name. The first one counts.
  template <typename... Args>
  void Refuse(fmt::format_string<Args...> format, Args&&... args) {
    if (refusal.empty()) refusal = fmt::format(format, std::forward<Args>(args)...);
  }

  std::optional<std::vector<KerasVariable>> variables = std::vector<KerasVariable>();
  LayerOutputs outputs;
  std::string refusal;

 private:
  KerasLayer& layer_;
  const LayerInputs& inputs_;
  const KerasLoader& loader_;
  PartCaller call_part_;
};

Shape WithoutOpenSizes(const Shape& shape);
inline std::string ShapeText(const Shape& shape) { return WithoutOpenSizes(shape).ToString(); }

// Unknown if either is, or if the result is absurd.
int64_t SizeTimes(int64_t a, int64_t b);
int64_t SizePlus(int64_t a, int64_t b);
int64_t SizeProduct(std::span<const int64_t> sizes);
inline bool SizesDiffer(int64_t a, int64_t b) { return a >= 0 && b >= 0 && a != b; }
KerasDims JoinDims(std::initializer_list<KerasDims> parts);
// Aligned at their ends. Nothing if they do not fit.
std::optional<KerasDims> BroadcastDims(KerasDims a, KerasDims b);

enum class LayerTakes : uint8_t {
  kOnlyTensor,  // And no other positional argument.
  kTensor,
  kOnlyList,
  kList,
  kAnything,
};

struct LayerRow {
  std::string_view classes;  // For MatchesWildcards.
  void (*infer)(LayerCall& call);
  LayerTakes takes = LayerTakes::kOnlyTensor;
};
using LayerTable = std::span<const LayerRow>;

LayerTable CoreLayers();
LayerTable SpatialLayers();
LayerTable MergingLayers();
LayerTable RecurrentLayers();
LayerTable AttentionLayers();
LayerTable PreprocessingLayers();
// The classes of keras.ops, whose names overlap with those of layers.
LayerTable ComputingOperations();
LayerTable ArrayOperations();

void KeepShape(LayerCall& call);
void ExpectOperands(LayerCall& call, size_t count);
void ConcatenateInputs(LayerCall& call);
// Gives the size after a convolution or a pooling, along each spatial axis.
KerasDims SlideWindow(LayerCall& call, std::span<const int64_t> sizes, const KerasDims& window,
                      const KerasDims& strides);
// `wanted` may hold one -1 for the rest of `total`.
KerasDims FitNewShape(LayerCall& call, KerasDims wanted, int64_t total);

}  // namespace modellint
