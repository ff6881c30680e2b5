#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "engine/rule.h"
#include "formats/converter/request.h"
#include "formats/tensorflow/graph/op_registry.h"

namespace modellint {
namespace {

using ModelCheck = tflite::ModelFlags::ModelCheck;

// The operators of toco that TFLite calls otherwise; an empty name where it has none.
constexpr auto kTocoOperatorAliases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"Conv", "CONV_2D"},
    {"DepthwiseConv", "DEPTHWISE_CONV_2D"},
    {"AveragePool", "AVERAGE_POOL_2D"},
    {"MaxPool", "MAX_POOL_2D"},
    {"L2Pool", "L2_POOL_2D"},
    {"LstmCell", "LSTM"},
    {"Relu1", "RELU_N1_TO_1"},
    {"All", "REDUCE_ALL"},
    {"Any", "REDUCE_ANY"},
    {"Unsupported", "CUSTOM"},
    {"BatchNormalization", ""},
    {"ReorderAxes", ""},
    {"Assert", ""},
    {"Identity", ""},
    {"MatMul", ""},
    {"Merge", ""},
    {"Switch", ""},
    {"Concat", ""},
    {"ConcatV2", ""},
    {"DynamicPartition", ""},
    {"DynamicStitch", ""},
    {"CTCBeamSearchDecoder", ""},
});

// "FullyConnected" for FULLY_CONNECTED.
std::string CamelCaseOfBuiltin(std::string_view builtin) {
  std::string name;
  for (const std::string_view part : Split(builtin, '_'))
    name += std::string(part.substr(0, 1)) + ToLower(part.substr(1));
  return name;
}

std::string FoldOperatorName(std::string_view name) {
  std::string folded = ToLower(name);
  std::erase(folded, '_');
  return folded;
}

// The builtin that a count type stands for; empty for a toco operator without one; nothing for any other name.
std::optional<std::string_view> BuiltinCountedBy(std::string_view type) {
  static const auto kByFoldedName = [] {
    std::map<std::string, std::string_view> builtins;
    for (const std::string_view builtin : TfliteBuiltinNames()) builtins.emplace(FoldOperatorName(builtin), builtin);
    return builtins;
  }();
  const auto* alias =
      std::ranges::find(kTocoOperatorAliases, type, &std::pair<std::string_view, std::string_view>::first);
  if (alias != kTocoOperatorAliases.end()) return alias->second;
  const auto found = kByFoldedName.find(FoldOperatorName(type));
  return found != kByFoldedName.end() ? std::optional(found->second) : std::nullopt;
}

// What a model check can count in one converted file.
class ConvertedCounts {
 public:
  explicit ConvertedCounts(const TfliteModel& model) {
    const std::vector<int64_t> uses = model.OpcodeUses();
    for (size_t i = 0; i < uses.size(); ++i) {
      const TfliteOpcode& opcode = model.opcodes[i];
      builtins_[opcode.is_custom() ? "CUSTOM" : opcode.Name()] += uses[i];
      if (opcode.is_custom()) customs_[opcode.custom] += uses[i];
      operators_ += uses[i];
    }
    for (const TfliteSubgraph& subgraph : model.subgraphs) tensors_ += std::ssize(subgraph.tensors);
  }

  bool HasCustom(std::string_view code) const { return customs_.contains(code); }

  int64_t Of(std::string_view type) const {
    if (type == "Total") return operators_;
    if (type == "Arrays") return tensors_;
    const auto builtin = builtins_.find(BuiltinCountedBy(type).value_or(""));
    const auto custom = customs_.find(type);
    return (builtin != builtins_.end() ? builtin->second : 0) + (custom != customs_.end() ? custom->second : 0);
  }

 private:
  int64_t operators_ = 0;
  int64_t tensors_ = 0;
  std::map<std::string, int64_t, std::less<>> builtins_;
  std::map<std::string, int64_t, std::less<>> customs_;
};

std::vector<ConvertedCounts> CountsOfOutputs(const ConverterRequest& request) {
  std::vector<ConvertedCounts> counts;
  if (request.flags().model_checks().empty()) return counts;
  for (const TfliteModel* converted : request.converted) counts.emplace_back(*converted);
  return counts;
}

bool IsKnownCountType(std::string_view type, const std::vector<ConvertedCounts>& outputs) {
  constexpr std::string_view kFlex = "Flex";
  return type == "Total" || type == "Arrays" || BuiltinCountedBy(type) ||
         (type.starts_with(kFlex) && OpRegistry::Newest().Find(type.substr(kFlex.size())) != nullptr) ||
         std::ranges::any_of(outputs, [&](const ConvertedCounts& counts) { return counts.HasCustom(type); });
}

// Why the bounds test nothing, to follow "the check of X"; empty if they do test something.
std::string BoundsDefect(const ModelCheck& check) {
  if (check.count_min() < 0 && check.count_max() < 0) return "has no bound, so it always passes";
  if (check.count_max() < 0 || check.count_max() >= check.count_min()) return "";
  return fmt::format("has count_max {} below count_min {}, so the maximum is never looked at", check.count_max(),
                     check.count_min());
}

const std::vector<std::string>& CountTypeNames() {
  static const auto kNames = [] {
    std::vector<std::string> names = {"Total", "Arrays"};
    for (const auto& [alias, builtin] : kTocoOperatorAliases) names.emplace_back(alias);
    for (const std::string_view builtin : TfliteBuiltinNames()) names.push_back(CamelCaseOfBuiltin(builtin));
    return names;
  }();
  return kNames;
}

void ModelChecksHaveEffect(const ConverterRequest& request, Reporter& out) {
  const std::vector<ConvertedCounts> outputs = CountsOfOutputs(request);
  for (const ModelCheck& check : request.flags().model_checks()) {
    const std::string& type = check.count_type();
    if (type == "None") {
      out.Add(request.Where(check), type, "a model check is skipped, as its count_type is absent or 'None'");
    } else if (!IsKnownCountType(type, outputs)) {
      out.Add(request.Where(check, "count_type"), type, "count_type '{}' names no operator, so it always counts 0{}",
              type, out.Suggest(type, CountTypeNames()));
    } else if (const std::string defect = BoundsDefect(check); !defect.empty()) {
      out.Add(request.Where(check), type, "the check of '{}' {}", type, defect)
          .Help("give count_min, count_max, or both in that order");
    }
  }
}

// Calls `judge` with each check that has an effect, its count, and words for that count.
template <typename Judge>
void ForEachModelCheck(const ConverterRequest& request, Judge judge) {
  const std::vector<ConvertedCounts> outputs = CountsOfOutputs(request);
  for (size_t i = 0; i < outputs.size(); ++i) {
    for (const ModelCheck& check : request.flags().model_checks()) {
      const std::string& type = check.count_type();
      if (!IsKnownCountType(type, outputs) || !BoundsDefect(check).empty()) continue;
      const int64_t count = outputs[i].Of(type);
      const std::string noun = type == "Arrays" ? "tensor" : (type == "Total" ? "" : type + " ") + "operator";
      judge(check, count, fmt::format("'{}' has {}", request.converted[i]->path, Counted(count, noun)));
    }
  }
}

void ModelChecksHold(const ConverterRequest& request, Reporter& out) {
  ForEachModelCheck(request, [&](const ModelCheck& check, int64_t count, const std::string& found) {
    if (count < check.count_min()) {
      out.Add(request.Where(check, "count_min"), check.count_type(), "{}, but count_min is {}", found,
              check.count_min());
    } else if (check.count_max() > check.count_min() && count > check.count_max()) {
      out.Add(request.Where(check, "count_max"), check.count_type(), "{}, but count_max is {}", found,
              check.count_max());
    }
  });
}

void ExactModelChecksHold(const ConverterRequest& request, Reporter& out) {
  ForEachModelCheck(request, [&](const ModelCheck& check, int64_t count, const std::string& found) {
    if (check.count_min() < 0 || check.count_max() > check.count_min() || count <= check.count_min()) return;
    out.Add(request.Where(check, "count_min"), check.count_type(), "{}, but the check asks for exactly {}", found,
            check.count_min());
  });
}

constexpr Rule kFlagsModelCheckRules[] = {
    {
        .id = "flags/model-check-ineffective",
        .severity = Severity::kWarning,
        .summary = "An entry of `model_checks` tests nothing.",
        .details = "Its `count_type` is absent, `None` or no known name; both bounds are negative; or `count_max` "
                   "is below `count_min`. Known names are `Total` (operators), `Arrays` (tensors), a builtin "
                   "operator in any letter case and with or without underscores, an operator name of native `toco` "
                   "such as `Conv`, a Flex op such as `FlexErf`, and a custom op of the converted file. Such a "
                   "check is not evaluated.",
        .help = "count Total, Arrays, or an operator such as FullyConnected",
        .check = Each<ModelChecksHaveEffect>,
    },
    {
        .id = "flags/model-check-failed",
        .summary = "The converted model fails an entry of `model_checks`.",
        .details = "Over all subgraphs of the `output` in the config's `conversions`, the count is below "
                   "`count_min`, or above a `count_max` that is greater than `count_min`. An activation that was "
                   "fused into a layer is no operator. Native `toco` aborts under this condition; today's converter "
                   "does not run the checks.",
        .help = "find out why the conversion changed, or change the bounds",
        .check = Each<ModelChecksHold>,
    },
    {
        .id = "flags/model-check-exceeded",
        .severity = Severity::kWarning,
        .summary = "The converted model has more than an exact `model_checks` entry allows.",
        .details = "Without a greater `count_max`, `count_min` is documented as the only allowed count, and the "
                   "count is above it. Native `toco` tests just the lower bound and lets this pass, so it is a "
                   "warning.",
        .help = "give a count_max above count_min if more are fine",
        .check = Each<ExactModelChecksHold>,
    },
};

}  // namespace

RuleTable FlagsModelCheckRules() { return kFlagsModelCheckRules; }

}  // namespace modellint
