#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "base/parallel.h"
#include "base/text.h"
#include "engine/rule.h"
#include "model/weights/compare_values.h"
#include "model/weights/tensor_pairs.h"
#include "rules/policy/applicability.h"
#include "rules/policy/tensor_findings.h"

namespace modellint {
namespace {

constexpr Option<std::vector<Pattern>> kFrozenTensors{
    "tensors", "The tensors that must not change, by their variables' names or their keys."};
constexpr Option<Percent> kGrowthLimit{"limit", "By how much the model's files may grow, such as `10%`."};

bool NamesTensorOf(const Pattern& pattern, const TensorPair& pair) {
  const auto names = [&](const TensorEntry* tensor) {
    return tensor != nullptr && tensor->role != TensorRole::kOptimizer &&
           (pattern.Matches(tensor->name) || pattern.Matches(tensor->Label()) ||
            (!tensor->variable.empty() && pattern.Matches(tensor->variable)));
  };
  return names(pair.before) || names(pair.after);
}

// Empty if it is the same.
std::string HowItChanged(const TensorPair& pair) {
  if (pair.before == nullptr) return "is new";
  if (pair.after == nullptr) return "is gone";
  if (!pair.IsOfOneForm()) {
    const auto form = [](const TensorEntry& one) { return TypeName(one.dtype) + " " + one.shape.ToString(); };
    return fmt::format("was {} and is now {}", form(*pair.before), form(*pair.after));
  }
  const Result<TensorChange> change = CompareValues(*pair.before, *pair.after);
  if (!change) return "cannot be compared: " + change.error().message;
  if (change->changed == 0) return "";
  return fmt::format("has changed in {} of its {}{}", change->changed, Counted(change->values, "value"),
                     change->max_abs ? fmt::format(", by up to {:.3g}", *change->max_abs) : "");
}

std::vector<TensorPair> FrozenPairs(const Model& model, const std::vector<Pattern>& patterns, Reporter& out) {
  std::vector<TensorPair> pairs = model.Derived<TensorPairs>().all();
  for (const Pattern& pattern : patterns) {
    if (std::ranges::any_of(pairs, [&](const TensorPair& pair) { return NamesTensorOf(pattern, pair); })) continue;
    out.Add(InFile(model.source().file), pattern.text(), "the pattern '{}' matches no tensor, so it freezes nothing",
            pattern.text())
        .Help("a pattern must match a whole name, as in 'backbone/.*'; `modellint inspect` lists the names")
        .AtMost(Severity::kWarning);
  }
  std::erase_if(pairs, [&](const TensorPair& pair) {
    return std::ranges::none_of(patterns, [&](const Pattern& pattern) { return NamesTensorOf(pattern, pair); });
  });
  return pairs;
}

void FrozenTensorsAreTheSame(const Model& model, Reporter& out) {
  const auto* patterns = out.Get(kFrozenTensors);
  if (patterns == nullptr || model.WhyNotComparable() || !CanApplyPolicy(model, PolicyNeed::kValues, out)) return;
  const std::vector<TensorPair> pairs = FrozenPairs(model, *patterns, out);
  std::vector<std::string> changes(pairs.size());
  ParallelFor(pairs.size(), [&](size_t i) { changes[i] = HowItChanged(pairs[i]); });
  const auto message = [all = pairs.size()](size_t count, const std::string& names) {
    return fmt::format("{} of the {} frozen tensors are not as they were: {}", count, all, names);
  };
  const auto many = std::make_shared<const SharedCause>(SharedCause{.message = message, .least = 4});
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (changes[i].empty()) continue;
    Finding& finding = ReportTensor(pairs[i].Either(), "is frozen, but " + changes[i], out).Because(many);
    if (pairs[i].after == nullptr) finding.fault.place = InFile(model.source().file);
  }
}

void GrowthIsWithinLimit(const Model& model, Reporter& out) {
  const Percent* limit = out.Get(kGrowthLimit);
  if (limit == nullptr || model.WhyNotComparable()) return;
  const Result<uint64_t> before = model.previous()->FullSize();
  const Result<uint64_t> after = model.FullSize();
  if (!before || !after) {
    return out.CannotApply(
        fmt::format("in the {} model, {}", before ? "new" : "old", (before ? after : before).error().message));
  }
  const double added = static_cast<double>(*after) - static_cast<double>(*before);
  if (100 * added <= limit->value * static_cast<double>(*before)) return;
  out.Add(InFile(model.source().file), "total", "the model grew by {:.4g}%, from {} to {}, above the limit of {}%",
          100 * added / static_cast<double>(*before), HumanBytes(*before), HumanBytes(*after), limit->value);
}

constexpr Rule kPolicyChangeRules[] = {
    {
        .id = "policy/frozen",
        .summary = "A tensor that the policy freezes differs from that of the old model.",
        .details =
            "Only `diff` runs it. A tensor whose key or variable matches a pattern of `tensors` is not bit for bit the "
            "same in the two models, has another scale, or is in only one of them. Optimizer state is left out. A "
            "pattern that matches nothing is a warning. Four or more tensors are one finding. The rule is silent "
            "until the option is given.",
        .help = "train again with these layers frozen; batch normalization also needs `training=False`",
        .check = FrozenTensorsAreTheSame,
        .options = {kFrozenTensors},
        .opens_values = true,
        .compares_models = true,
    },
    {
        .id = "policy/max-growth",
        .summary = "A model has grown by more than the policy allows.",
        .details = "Only `diff` runs it. All files of the new model take more than `limit` above those of the old one; "
                   "just that much passes. A Git LFS pointer counts as the file that it stands for. The rule is silent "
                   "until the option is given.",
        .help = "see with `modellint inspect` where the bytes go, or raise the limit for it with an override",
        .check = GrowthIsWithinLimit,
        .options = {kGrowthLimit},
        .compares_models = true,
    },
};

}  // namespace

RuleTable PolicyChangeRules() { return kPolicyChangeRules; }

}  // namespace modellint
