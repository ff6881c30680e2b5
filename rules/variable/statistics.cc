#include "formats/tensorflow/served/statistics.h"

#include <optional>
#include <string>

#include "base/text.h"
#include "engine/rule.h"
#include "formats/tensorflow/checkpoint/checkpoint.h"
#include "formats/tensorflow/tensorflow.h"
#include "rules/common/shared_causes.h"

namespace modellint {
namespace {

bool ReadsValuesOfTensorFlow(const Model& model) {
  return model.source().format == &kTensorFlowFormat && model.options().depth >= ReadDepth::kChecksums;
}

void VariancesAreNotNegative(const Model& model, Reporter& out) {
  if (!ReadsValuesOfTensorFlow(model)) return;
  for (const NegativeVariance& variance : FindNegativeVariances(model)) {
    const std::string so =
        variance.is_rooted ? "its square root makes the answers NaN" : "a square root of it would make the answers NaN";
    out.Add(variance.place, variance.name, "variance '{}' is {:g} at index {}, so {}", variance.name, variance.value,
            variance.index, so)
        .AtMost(variance.is_rooted ? Severity::kError : Severity::kWarning)
        .Because(CauseIn(
            model, {.things = "variances", .after = " each hold a negative value, so " + so, .least = kManyFaults}));
  }
}

void StatisticsWereUpdated(const Model& model, Reporter& out) {
  const std::optional<UntouchedStatistics> found =
      ReadsValuesOfTensorFlow(model) ? FindUntouchedStatistics(model) : std::nullopt;
  if (!found) return;
  out.Add(InFile(Checkpoint::Of(model).files().front()), found->first_mean,
          "{} trained{}, but every moving mean is still 0 and every moving variance 1, so the update ops never ran",
          Counted(found->layers, "batch normalization layer was", "batch normalization layers were"),
          found->steps ? " for " + Counted(*found->steps, "step") : "");
}

constexpr Rule kVariableStatisticsRules[] = {
    {
        .id = "variable/negative-variance",
        .summary = "A stored variance is negative.",
        .details =
            "A variable or constant is the variance of a `FusedBatchNorm`, or goes into a square root with an "
            "epsilon added, and holds a value below minus epsilon. TensorFlow loads it, and the answers hold NaN "
            "although no weight does. Without such a graph, a variable named `moving_variance` with a value "
            "below -0.001 is a warning. V1 checkpoints, sliced tensors and 16-bit floats are not examined, and "
            "`--no-weights` turns the rule off.",
        .help =
            "look for a step that changed the statistics like weights: averaging, noise, quantizing, or a wrong order",
        .check = Each<VariancesAreNotNegative>,
    },
    {
        .id = "variable/untouched-statistics",
        .severity = Severity::kWarning,
        .summary = "Batch normalization was trained, but its statistics were never updated.",
        .details = "In a V2 checkpoint every `moving_mean` is 0 and every `moving_variance` is 1, although a `beta` "
                   "beside them has left 0, or a `gamma` has left 1 and `global_step` is above 0. The model does well "
                   "in training and badly with `training=False`. `--no-weights` turns the rule off.",
        .help = "run tf.GraphKeys.UPDATE_OPS with the train op, or call the model with training=True in a custom loop",
        .check = Each<StatisticsWereUpdated>,
    },
};

}  // namespace

RuleTable VariableStatisticsRules() { return kVariableStatisticsRules; }

}  // namespace modellint
