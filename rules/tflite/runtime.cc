#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/pattern.h"
#include "base/text.h"
#include "base/version.h"
#include "engine/rule.h"
#include "formats/tflite/runtimes/op_releases.h"
#include "formats/tflite/runtimes/operator_view.h"
#include "formats/tflite/runtimes/runtime_ops.h"

namespace modellint {
namespace {

constexpr Option<std::vector<Pattern>> kAllowedTfliteOps{"allow", "The ops that the app has kernels for."};
constexpr Option<std::string> kTfliteRuntime{"runtime",
                                             "The oldest TFLite runtime that must load the model, such as '2.14'."};

Place PlaceOfOpcode(const TfliteModel& model, size_t index) {
  return InFile(model.path).Field("operator_codes", static_cast<int64_t>(index));
}

struct CustomCodeUse {
  const TfliteOpcode* opcode = nullptr;
  Place place;
  int64_t count = 0;
};

std::map<std::string_view, CustomCodeUse> UsedCustomCodes(const Model& source) {
  std::map<std::string_view, CustomCodeUse> codes;
  const TfliteModel* model = TfliteOf(source);
  if (model == nullptr) return codes;
  const std::vector<int64_t> uses = model->OpcodeUses();
  for (size_t i = 0; i < uses.size(); ++i) {
    if (uses[i] == 0 || !model->opcodes[i].is_custom()) continue;
    const CustomCodeUse first{&model->opcodes[i], PlaceOfOpcode(*model, i)};
    codes.try_emplace(model->opcodes[i].custom, first).first->second.count += uses[i];
  }
  return codes;
}

bool IsAllowedCode(std::string_view code, const Reporter& out) {
  const auto* allowed = out.Get(kAllowedTfliteOps);
  return allowed != nullptr && MatchesAny(*allowed, code);
}

void TfliteHasNoFlexOps(const Model& model, Reporter& out) {
  if (model.options().runtime == TargetRuntime::kTfliteMicro && out.IsOn("tflite/micro-op")) return;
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
constexpr auto kAccelerators = std::to_array<Accelerator>(
    {{"edgetpu-custom-op", "the Edge TPU"}, {"ethos-u", "an Ethos-U"}, {"DISPATCH_OP", "one vendor's NPU"}});

void TfliteHasNoCustomOps(const Model& model, Reporter& out) {
  const TargetRuntime runtime = model.options().runtime;
  const bool is_micro = runtime == TargetRuntime::kTfliteMicro;
  for (const auto& [code, use] : UsedCustomCodes(model)) {
    if (code.starts_with("Flex") || IsAllowedCode(code, out) || MatchesAny(model.options().extra_ops, code)) continue;
    const auto* compiled = std::ranges::find(kAccelerators, code, &Accelerator::code);
    if (compiled != kAccelerators.end()) {
      out.Add(use.place, code, "the model is compiled for {}, and runs only there", compiled->name)
          .Help("load it with that device's delegate or kernel")
          .AtMost(Severity::kNote);
    } else if (!IsOwnCustomOp(runtime, *use.opcode) && (is_micro || ReleasesOfTfliteOp(*use.opcode).empty())) {
      const bool is_delegated = !is_micro && code == "Convolution2DTransposeBias";
      Finding& finding = out.Add(use.place, code, "the custom op '{}' ({}) has no kernel in {}{}", code,
                                 Counted(use.count, "operator"), is_micro ? "TFLite Micro" : "the stock interpreter",
                                 is_delegated ? ", and runs there only if XNNPACK takes it" : "");
      if (IsOwnCustomOp(TargetRuntime::kMediaPipe, *use.opcode)) {
        finding.Help("MediaPipe has a kernel for it: set target.runtime to mediapipe if that runs the model");
      } else if (MicroOffers(*use.opcode)) {
        finding.Help("TFLite Micro has a kernel for it: set target.runtime to tflite-micro if that runs the model");
      }
    }
  }
}

// Compares a model with one release of the stock interpreter.
class RuntimeComparison {
 public:
  RuntimeComparison(const Model& source, const TfliteModel& model, std::string_view runtime, Reporter& out)
      : source_(source), model_(model), runtime_(runtime), out_(out) {}

  void Run() {
    // The interpreter looks up every builtin code that the file lists, whether or not an operator uses it.
    const std::vector<int64_t> uses = model_.OpcodeUses();
    std::set<std::pair<std::string, int32_t>> seen;
    for (size_t i = 0; i < uses.size(); ++i) {
      const TfliteOpcode& code = model_.opcodes[i];
      if (code.is_custom() && (uses[i] == 0 || ReleasesOfTfliteOp(code).empty())) continue;
      if (MatchesAny(source_.options().extra_ops, code.Name()) || !seen.emplace(code.Name(), code.version).second)
        continue;
      CheckOpcode(code, PlaceOfOpcode(model_, i));
    }
    CheckTypes();
    if (RuntimeReaches(newest_needed_, model_.min_runtime_version) || !IsMetadataTooNew()) return;
    out_.Add(InFile(model_.path).Field("metadata"), kMetadataName,
             "the model needs the TFLite runtime {}, but the target is {}", model_.min_runtime_version, runtime_);
  }

 private:
  static constexpr std::string_view kMetadataName = "min_runtime_version";

  bool IsMetadataTooNew() const { return !RuntimeReaches(runtime_, model_.min_runtime_version); }

  void Needs(std::string_view release, const Place& place, std::string_view subject, const std::string& what) {
    if (RuntimeReaches(runtime_, release)) return;
    if (!RuntimeReaches(newest_needed_, release)) newest_needed_ = release;
    Finding& finding =
        out_.Add(place, subject, "{} needs the TFLite runtime {}, but the target is {}", what, release, runtime_);
    // It explains the metadata's demand, which a waiver or baseline may know.
    if (IsMetadataTooNew()) finding.fault.aliases = {std::string(kMetadataName)};
  }

  void CheckOpcode(const TfliteOpcode& code, const Place& place) {
    const std::string name = code.Name();
    const std::vector<std::string_view> releases = ReleasesOfTfliteOp(code);
    if (static_cast<size_t>(code.builtin) >= TfliteBuiltinNames().size()) {
      out_.Add(place, name, "the builtin operator code {} is unknown to TFLite {}, whose last is {}", code.builtin,
               kNewestTfliteRuntime, TfliteBuiltinNames().size() - 1);
    } else if (releases.empty()) {
      out_.Add(place, name, "no release of the TFLite runtime has a kernel for {}", name)
          .Help("convert without this operator, or register a kernel in the app and list it under target.extra-ops");
    } else if (const std::string_view release = FirstReleaseWith(code); release.empty()) {
      const int64_t lowest = 1 + std::ranges::count(releases, "-");
      const int64_t highest = std::ssize(releases);
      out_.Add(
          place, name, "{} has version {}, but the known releases of the TFLite runtime have only {}", name,
          code.version,
          lowest == highest ? fmt::format("version {}", lowest) : fmt::format("versions {} to {}", lowest, highest));
    } else {
      Needs(release, place, name, releases.size() == 1 ? name : fmt::format("{} version {}", name, code.version));
    }
  }

  void CheckTypes() {
    std::set<int> types;
    for (size_t subgraph = 0; subgraph < model_.subgraphs.size(); ++subgraph) {
      for (size_t i = 0; i < model_.subgraphs[subgraph].tensors.size(); ++i) {
        const DeclaredTensor tensor{&model_, subgraph, i};
        if (FindTfliteType(tensor->type) != nullptr || !types.insert(tensor->type).second) continue;
        const std::string subject = fmt::format("type {}", tensor->type);
        if (const LiteRtType* type = FindLiteRtType(tensor->type)) {
          Needs(type->release, tensor.place().Field("type"), subject,
                fmt::format("the type {} of {}", type->name, tensor.Describe()));
          continue;
        }
        out_.Add(tensor.place().Field("type"), subject, "{} has the type code {}, which is unknown to TFLite {}",
                 tensor.Describe(), tensor->type, kNewestTfliteRuntime);
      }
    }
  }

  const Model& source_;
  const TfliteModel& model_;
  std::string_view runtime_;
  Reporter& out_;
  std::string_view newest_needed_ = "0.0";  // Of what has been reported.
};

void TfliteFitsRuntime(const Model& model, Reporter& out) {
  const TfliteModel* tflite = TfliteOf(model);
  if (tflite == nullptr || model.options().runtime == TargetRuntime::kTfliteMicro) return;
  std::string_view runtime =
      model.options().tensorflow.empty() ? kNewestTfliteRuntime : std::string_view(model.options().tensorflow);
  if (const auto* configured = out.Get(kTfliteRuntime)) runtime = *configured;
  if (ParseVersion(runtime).numbers.empty()) {
    out.Add(InFile(tflite->path), "runtime", "the model was not compared with a runtime: the option `runtime` is '{}'",
            runtime)
        .Help("give a version such as '2.14'");
    return;
  }
  RuntimeComparison(model, *tflite, runtime, out).Run();
}

constexpr Rule kTfliteRuntimeRules[] = {
    {
        .id = "tflite/flex-op",
        .severity = Severity::kWarning,
        .summary = "The model uses a TensorFlow op that TFLite has no builtin for.",
        .details = "A custom code that starts with `Flex` runs in the full TensorFlow package, which links the Flex "
                   "delegate, and so passes tests in Python. An app with the stock runtime cannot run it.",
        .help = "rewrite the op with ones that convert, or ship the Flex delegate and list the op under `allow`",
        .check = TfliteHasNoFlexOps,
        .options = {kAllowedTfliteOps},
    },
    {
        .id = "tflite/custom-op",
        .severity = Severity::kWarning,
        .summary = "The model uses a custom op that the stock interpreter lacks.",
        .details = "The interpreter refuses the model unless the app registers a kernel. Ops under `allow` or "
                   "`target.extra-ops` pass, and so do those that the interpreter or the `target.runtime` has itself, "
                   "such as `TFLite_Detection_PostProcess`. The op that the compiler for the Edge TPU, Ethos-U or "
                   "another NPU writes gets a note.",
        .help = "register a kernel in the app and list the op under `allow`, or convert without custom ops",
        .check = TfliteHasNoCustomOps,
        .options = {kAllowedTfliteOps},
    },
    {
        .id = "tflite/runtime-version",
        .severity = Severity::kWarning,
        .summary = "The model needs a newer TFLite runtime than the target.",
        .details = "The target is the option `runtime`, which defaults to `target.tensorflow` and then to 2.19.1. The "
                   "interpreter refuses a model that lists an operator, or a version of one, that it has no kernel "
                   "for, and one with a tensor type that it lacks. Each is reported with the release that it needs; "
                   "the subject is the operator. The `min_runtime_version` metadata, which the interpreter does not "
                   "check, is reported where it asks for more than these explain. Operators under `target.extra-ops` "
                   "pass. TFLite Micro has no versions, so the rule is silent for it.",
        .help = "convert with the release of the runtime that the app ships, or update that runtime",
        .check = TfliteFitsRuntime,
        .options = {kTfliteRuntime},
    },
};

}  // namespace

RuleTable TfliteRuntimeRules() { return kTfliteRuntimeRules; }

}  // namespace modellint
