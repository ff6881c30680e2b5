#include "formats/tflite/tflite_model.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "engine/rule.h"
#include "rules/tflite/flags_mismatch.h"

namespace modellint {
namespace {

void TfliteIsWellFormed(const Model& model, Reporter& out) {
  for (const Fault& fault : model.Derived<TfliteReading>().malformations) out.Add(fault);
}

std::string QuantizedAxisDefect(const TfliteTensor& tensor) {
  const int32_t axis = tensor.quantized_dimension;
  const int64_t count = std::ssize(tensor.scales);
  if (axis < 0 || (axis >= std::ssize(tensor.shape) && (!tensor.shape.empty() || (tensor.has_rank && count > 1)))) {
    return fmt::format("is quantized along dimension {}, but its shape is {}", axis, Shape(tensor.shape).ToString());
  }
  if (count == 1 || tensor.shape.empty() || tensor.shape[static_cast<size_t>(axis)] == count) return "";
  return fmt::format("has {} scales, but dimension {} of its shape {} has {}", count, axis,
                     Shape(tensor.shape).ToString(), Counted(tensor.shape[static_cast<size_t>(axis)], "channel"));
}

bool HasInt16Activations(const TfliteSubgraph& subgraph) {
  return std::ranges::any_of(subgraph.tensors, [](const TfliteTensor& tensor) {
    const TfliteType* type = FindTfliteType(tensor.type);
    return type != nullptr && type->dtype == tensorflow::DT_INT16 && !tensor.scales.empty();
  });
}

// To follow the tensor's description; empty if nothing is wrong.
std::string QuantizationDefect(const TfliteTensor& tensor, bool allows_zero_scale) {
  if (tensor.scales.empty()) return "";
  if (tensor.scales.size() != tensor.zero_points.size()) {
    return fmt::format("has {} but {}", Counted(std::ssize(tensor.scales), "scale"),
                       Counted(std::ssize(tensor.zero_points), "zero point"));
  }
  if (std::string defect = QuantizedAxisDefect(tensor); !defect.empty()) return defect;
  const TfliteType* type = FindTfliteType(tensor.type);
  for (size_t i = 0; i < tensor.scales.size(); ++i) {
    const auto channel = [&] { return tensor.scales.size() > 1 ? fmt::format(" in channel {}", i) : ""; };
    if (!std::isfinite(tensor.scales[i]) || tensor.scales[i] < 0 || (tensor.scales[i] == 0 && !allows_zero_scale)) {
      return fmt::format("has the scale {}{}, but a scale must be finite and positive", tensor.scales[i], channel());
    }
    const int64_t zero = tensor.zero_points[i];
    if (type != nullptr && type->range && (zero < type->range->min || zero > type->range->max)) {
      return fmt::format("has the zero point {}{}, but {} holds only {} to {}", zero, channel(),
                         TfliteTypeName(tensor.type), type->range->min, type->range->max);
    }
  }
  return "";
}

Place TfliteTensorPlace(const TfliteModel& model, size_t subgraph, size_t tensor) {
  return InFile(model.path)
      .Field("subgraphs", static_cast<int64_t>(subgraph))
      .Field("tensors", static_cast<int64_t>(tensor));
}

void QuantizationIsUsable(const TfliteModel& model, Reporter& out) {
  for (size_t s = 0; s < model.subgraphs.size(); ++s) {
    // For 16-bit activations the converter gives a channel of zero weights the scale 0, and the kernels take it.
    const bool int16 = HasInt16Activations(model.subgraphs[s]);
    for (size_t t = 0; t < model.subgraphs[s].tensors.size(); ++t) {
      const TfliteTensor& tensor = model.subgraphs[s].tensors[t];
      const std::string defect = QuantizationDefect(tensor, int16 && model.StoredBytes(tensor) > 0);
      if (defect.empty()) continue;
      out.Add(TfliteTensorPlace(model, s, t).Field("quantization"), tensor.name, "{} {}",
              DescribeTfliteTensor(model, s, t), defect);
    }
  }
}

void TfliteHasOperators(const TfliteModel& model, Reporter& out) {
  if (!model.subgraphs[0].operators.empty()) return;
  out.Add(InFile(model.path).Field("subgraphs", 0), "operators",
          "the main subgraph has no operators, so the model computes nothing");
}

constexpr Rule kTfliteRules[] = {
    {
        .id = "tflite/malformed",
        .summary = "A `.tflite` file is no valid TFLite model.",
        .details =
            "Bytes 4 to 7 are not `TFL3`; an offset leaves the file; the schema version is not 3; there is no "
            "subgraph; "
            "an "
            "index of a tensor, buffer, subgraph or operator code is out of range (an operator input may be -1); or a "
            "dense constant has fewer bytes than its shape needs. Buffers stored after the flatbuffer, as in very "
            "large "
            "models, are valid. The interpreter refuses such a file, and a bad output index aborts the whole process.",
        .help = "copy or convert the model again",
        .check = TfliteIsWellFormed,
        .reports_unreadable = true,
    },
    {
        .id = "tflite/quantization",
        .summary = "A tensor's quantization parameters cannot be used.",
        .details =
            "A scale is not finite and positive; a zero point does not fit the tensor's type; the two lists differ in "
            "length; "
            "`quantized_dimension` is outside the shape; or there are several scales, but not one for each channel. "
            "The "
            "interpreter refuses bad lengths when it loads the model, and its default delegate refuses bad values. "
            "With "
            "16-bit activations a constant may have the scale 0, which the converter writes for a channel of zeros.",
        .help = "convert again, and check the input statistics or the representative data",
        .check = Each<QuantizationIsUsable>,
    },
    {
        .id = "tflite/no-operators",
        .severity = Severity::kWarning,
        .summary = "The model computes nothing.",
        .details =
            "Its first subgraph has no operators. The converter writes such a model when it is given no outputs or "
            "an input "
            "with a dimension of 0, and the interpreter runs it without complaint.",
        .help = "check the outputs and input shapes of the conversion",
        .check = Each<TfliteHasOperators>,
    },
    {
        .id = "tflite/flags-mismatch",
        .severity = Severity::kWarning,
        .summary = "A converted model is not what its flags describe.",
        .details =
            "The `output` in the config's `conversions` has other inputs or outputs than the flags of a graph "
            "conversion, "
            "in "
            "number, name or order; an input has another shape; or a quantized input's scale is off 1/deviation by "
            "more "
            "than 0.01%, or its zero point off the mean by more than 0.5. Nothing else compares the two: the file is "
            "stale.",
        .help = "convert the model again with these flags",
        .check = Each<ConvertedFileFitsFlags>,
    },
};

}  // namespace

RuleTable TfliteRules() { return kTfliteRules; }

}  // namespace modellint
