#include "formats/tflite/tflite_model.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/pattern.h"
#include "base/text.h"
#include "base/version.h"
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

struct CustomCodeUse {
  Place place;
  int64_t count = 0;
};

std::map<std::string_view, CustomCodeUse> UsedCustomCodes(const TfliteModel& model) {
  std::map<std::string_view, CustomCodeUse> codes;
  const std::vector<int64_t> uses = model.OpcodeUses();
  for (size_t i = 0; i < uses.size(); ++i) {
    if (uses[i] == 0 || !model.opcodes[i].is_custom()) continue;
    const CustomCodeUse first{InFile(model.path).Field("operator_codes", static_cast<int64_t>(i))};
    codes.try_emplace(model.opcodes[i].custom, first).first->second.count += uses[i];
  }
  return codes;
}

constexpr Option<std::vector<Pattern>> kAllowedTfliteOps{"allow", "The ops that the app has kernels for."};
constexpr Option<std::string> kTfliteRuntime{"runtime",
                                             "The oldest TFLite runtime that must load the model, such as '2.14'."};

bool IsAllowedCode(std::string_view code, const Reporter& out) {
  const auto* allowed = out.Get(kAllowedTfliteOps);
  return allowed != nullptr && MatchesAny(*allowed, code);
}

void TfliteHasNoFlexOps(const TfliteModel& model, Reporter& out) {
  for (const auto& [code, use] : UsedCustomCodes(model)) {
    if (code == "FlexPlaceholder") {
      out.Add(use.place, code, "'FlexPlaceholder' fails when the model runs: a Placeholder was left out of the inputs")
          .Help("convert again with every Placeholder that the outputs need among the inputs");
    } else if (code.starts_with("Flex") && !IsAllowedCode(code, out)) {
      out.Add(use.place, code, "'{}' ({}) runs only where the app links TensorFlow's kernels, the Flex delegate", code,
              Counted(use.count, "operator"));
    }
  }
}

// A device's compiler packs what the device runs into one op of its own.
struct Accelerator {
  std::string_view code;
  std::string_view name;
};
constexpr auto kAccelerators =
    std::to_array<Accelerator>({{"edgetpu-custom-op", "the Edge TPU"}, {"ethos-u", "an Ethos-U"}});

void TfliteHasNoCustomOps(const Model& model, Reporter& out) {
  static constexpr std::array<std::string_view, 4> kStockCustomOps = {"TFLite_Detection_PostProcess",
                                                                      "AudioSpectrogram", "Mfcc", "NumericVerify"};
  const TfliteModel* tflite = TfliteOf(model);
  if (tflite == nullptr) return;
  for (const auto& [code, use] : UsedCustomCodes(*tflite)) {
    if (code.starts_with("Flex") || IsAllowedCode(code, out) || MatchesAny(model.options().extra_ops, code) ||
        std::ranges::find(kStockCustomOps, code) != kStockCustomOps.end()) {
      continue;
    }
    const auto* compiled = std::ranges::find(kAccelerators, code, &Accelerator::code);
    if (compiled != kAccelerators.end()) {
      out.Add(use.place, code, "the model is compiled for {}, and runs only there", compiled->name)
          .Help("load it with that device's delegate or kernel")
          .AtMost(Severity::kNote);
      continue;
    }
    out.Add(use.place, code, "the custom op '{}' ({}) has no kernel in the stock interpreter", code,
            Counted(use.count, "operator"));
  }
}

void CheckMinRuntimeVersion(const Model& model, const TfliteModel& tflite, Reporter& out) {
  std::string_view runtime =
      model.options().tensorflow.empty() ? kNewestTfliteRuntime : std::string_view(model.options().tensorflow);
  if (const auto* configured = out.Get(kTfliteRuntime)) runtime = *configured;
  const std::vector<int64_t> offered = ParseVersion(runtime).numbers;
  if (offered.empty()) {
    out.Add(InFile(tflite.path), "runtime", "the model was not compared with a runtime: the option `runtime` is '{}'",
            runtime)
        .Help("give a version such as '2.14'");
    return;
  }
  // "2.15" stands for all of its patch releases.
  std::vector<int64_t> needed = ParseVersion(tflite.min_runtime_version).numbers;
  needed.resize(offered.size());
  if (needed <= offered) return;
  out.Add(InFile(tflite.path).Field("metadata"), "min_runtime_version",
          "the model needs the TFLite runtime {}, but the target is {}", tflite.min_runtime_version, runtime);
}

void TfliteFitsRuntime(const Model& model, Reporter& out) {
  const TfliteModel* tflite = TfliteOf(model);
  if (tflite == nullptr) return;
  CheckMinRuntimeVersion(model, *tflite, out);
  std::set<int32_t> codes;
  for (size_t i = 0; i < tflite->opcodes.size(); ++i) {
    const int32_t code = tflite->opcodes[i].builtin;
    if (static_cast<size_t>(code) < TfliteBuiltinNames().size() || !codes.insert(code).second) continue;
    out.Add(InFile(tflite->path).Field("operator_codes", static_cast<int64_t>(i)), tflite->opcodes[i].Name(),
            "the builtin operator code {} is unknown to TFLite {}, whose last is {}", code, kNewestTfliteRuntime,
            TfliteBuiltinNames().size() - 1);
  }
  std::set<int> types;
  for (size_t s = 0; s < tflite->subgraphs.size(); ++s) {
    for (size_t t = 0; t < tflite->subgraphs[s].tensors.size(); ++t) {
      const int type = tflite->subgraphs[s].tensors[t].type;
      if (FindTfliteType(type) != nullptr || !types.insert(type).second) continue;
      out.Add(TfliteTensorPlace(*tflite, s, t).Field("type"), TfliteTypeName(type),
              "{} has the type code {}, which is unknown to TFLite {}", DescribeTfliteTensor(*tflite, s, t), type,
              kNewestTfliteRuntime);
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
        .id = "tflite/flex-op",
        .severity = Severity::kWarning,
        .summary = "The model uses a TensorFlow op that TFLite has no builtin for.",
        .details = "A custom code that starts with `Flex` runs in the full TensorFlow package, which links the Flex "
                   "delegate, and so "
                   "passes tests in Python. An app with the stock runtime cannot run it.",
        .help = "rewrite the op with ones that convert, or ship the Flex delegate and list the op under `allow`",
        .check = Each<TfliteHasNoFlexOps>,
        .options = {kAllowedTfliteOps},
    },
    {
        .id = "tflite/custom-op",
        .severity = Severity::kWarning,
        .summary = "The model uses a custom op that the stock interpreter lacks.",
        .details =
            "The interpreter refuses the model unless the app registers a kernel. Ops under `allow` or "
            "`target.extra-ops` "
            "pass, and so do those that the stock interpreter registers itself, such as "
            "`TFLite_Detection_PostProcess`. The op that the compiler for the Edge TPU or Ethos-U writes gets a note.",
        .help = "register a kernel in the app and list the op under `allow`, or convert without custom ops",
        .check = TfliteHasNoCustomOps,
        .options = {kAllowedTfliteOps},
    },
    {
        .id = "tflite/runtime-version",
        .severity = Severity::kWarning,
        .summary = "The model needs a newer TFLite runtime than the target.",
        .details = "Its `min_runtime_version` metadata is above the option `runtime`, which defaults to "
                   "`target.tensorflow` and "
                   "then to 2.19.1; or it has a builtin operator code or a tensor type that 2.19.1 lacks. The "
                   "interpreter does "
                   "not "
                   "check the metadata, but refuses an operator or operator version that it does not know.",
        .help = "convert with the release of the runtime that the app ships, or update that runtime",
        .check = TfliteFitsRuntime,
        .options = {kTfliteRuntime},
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
