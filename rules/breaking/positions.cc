#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/rule.h"
#include "model/comparison.h"

namespace modellint {
namespace {

// Calls `use(before, after)` for each key that both lists have.
template <typename Use>
void ForEachKeptPort(const PortList& before, const PortList& after, Use use) {
  std::map<std::string_view, const PortSpec*> current;
  for (const PortSpec& port : after.ports) current[port.key] = &port;
  for (const PortSpec& port : before.ports) {
    if (const PortSpec* kept = current[port.key]) use(port, *kept);
  }
}

void CompareOrder(const SignaturePair& pair, const PortList& before, const PortList& after, std::string_view noun,
                  Reporter& out) {
  constexpr size_t kMovesShown = 8;
  std::map<int64_t, std::string> moves;
  size_t kept = 0;
  ForEachKeptPort(before, after, [&](const PortSpec& then, const PortSpec& now) {
    ++kept;
    if (!then.position || !now.position || then.position == now.position) return;
    moves[*then.position] = fmt::format("'{}' from {} to {}", then.key, *then.position, *now.position);
  });
  // What follows a removed one moves up, and the removal is reported.
  if (moves.empty() || kept < before.ports.size()) return;
  std::vector<std::string> shown;
  for (const auto& move : moves) {
    if (shown.size() < kMovesShown) shown.push_back(move.second);
  }
  if (shown.size() < moves.size()) shown.push_back(fmt::format("and {} more", moves.size() - shown.size()));
  out.Add(after.place, fmt::format("{}:{}s", pair.after.name, noun),
          "the {}s of {} are in another order, and apps take them by position: {}", noun,
          DescribeSignature(pair.after.name), fmt::join(shown, ", "));
}

void PositionsAreKept(const SignaturePair& pair, Reporter& out) {
  if (IsCalledByPosition(pair.before) && !IsCalledByPosition(pair.after)) {
    out.Add(pair.after.outputs.place, pair.after.name,
            "{} is no longer the first, so an app that names no signature runs another one",
            DescribeSignature(pair.after.name));
    return;
  }
  CompareOrder(pair, pair.before.inputs, pair.after.inputs, "input", out);
  CompareOrder(pair, pair.before.outputs, pair.after.outputs, "output", out);
}

// Within it, no 8-bit value is off by half a step.
bool IsSameQuantization(const std::optional<PortQuantization>& before, const std::optional<PortQuantization>& after) {
  constexpr float kTolerance = 0.001F;
  if (!before || !after) return !before && !after;
  return before->zero_point == after->zero_point &&
         !(std::abs(before->scale - after->scale) > kTolerance * std::abs(before->scale));
}

std::string QuantizationText(const std::optional<PortQuantization>& given) {
  return given ? fmt::format("the scale {:g} and zero point {}", given->scale, given->zero_point) : "no scale";
}

void QuantizationIsKept(const SignaturePair& pair, Reporter& out) {
  const auto compare = [&](const PortList& before, const PortList& after, std::string_view noun, Severity ceiling) {
    ForEachKeptPort(before, after, [&](const PortSpec& then, const PortSpec& now) {
      if (then.spec.dtype != now.spec.dtype || IsSameQuantization(then.quantization, now.quantization)) return;
      out.Add(now.dtype_place, fmt::format("{}:{}", pair.after.name, now.key), "{} '{}' of {} had {}, and now has {}",
              noun, now.key, DescribeSignature(pair.after.name), QuantizationText(then.quantization),
              QuantizationText(now.quantization))
          .AtMost(ceiling);
    });
  };
  compare(pair.before.inputs, pair.after.inputs, "input", Severity::kError);
  compare(pair.before.outputs, pair.after.outputs, "output", Severity::kWarning);
}

constexpr Rule kBreakingPositionRules[] = {
    {
        .id = "breaking/order-changed",
        .summary = "The inputs or outputs of a `.tflite` file are in another order.",
        .details = "Most apps ask the interpreter for them by number, and the converter does not keep their order from "
                   "one run to the next. They are paired by their keys in the signature, or without one by their "
                   "tensors' names. It also fires when another signature has become the first subgraph. Turn it off if "
                   "every app uses a signature runner.",
        .help = "reorder them in the new file, or change the apps to go by the signature's names first",
        .check = Each<PositionsAreKept>,
        .compares_models = true,
    },
    {
        .id = "breaking/quantization-changed",
        .summary = "A quantized input or output has another scale or zero point.",
        .details =
            "The scale differs by more than 0.1%, or the zero point at all. An app that feeds raw pixels or has "
            "the old numbers in its code gets wrong answers, and no error. For an output, whose range moves with "
            "most retraining, it is a warning. Turn it off if every app reads the parameters from the model.",
        .help = "keep the range of the representative data, or change the apps to read the parameters from the model",
        .check = Each<QuantizationIsKept>,
        .compares_models = true,
    },
};

}  // namespace

RuleTable BreakingPositionRules() { return kBreakingPositionRules; }

}  // namespace modellint
