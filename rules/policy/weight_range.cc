#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "engine/rule.h"
#include "model/weights/statistics.h"
#include "model/weights/tensor_values.h"
#include "rules/policy/applicability.h"
#include "rules/policy/tensor_findings.h"

namespace modellint {
namespace {

constexpr Option<double> kMaxAbs{"max-abs", "The limit for the size of any weight, such as `65504` for float16."};

bool HasRealWeights(const TensorEntry& tensor) {
  return tensor.role == TensorRole::kParameter && !tensor.is_bookkeeping &&
         (CanBeNonFinite(tensor.dtype) || IsFloatType(tensor.dtype) || tensor.coding.quantization);
}

// Empty if all values are within the limit.
std::string WhatIsOutOfRange(const ValueRange& range, double limit) {
  if (range.infinities > 0 && range.finite > range.zeros) return "an infinity";
  const double extreme = -range.min > range.max ? range.min : range.max;
  if (range.finite == 0 || std::abs(extreme) <= limit) return "";
  // In full where rounding would make it look like the limit.
  return std::abs(extreme) > limit * 1.0001 ? fmt::format("{:.6g}", extreme) : fmt::format("{}", extreme);
}

void WeightsAreInRange(const Model& model, Reporter& out) {
  const double* limit = out.Get(kMaxAbs);
  if (limit == nullptr || !CanApplyPolicy(model, PolicyNeed::kValues, out) || !model.WhyIncomplete().empty()) return;
  const auto message = [most = *limit](size_t count, const std::string& names) {
    return fmt::format("{} tensors hold values beyond the limit of {}: {}", count, most, names);
  };
  const auto many = std::make_shared<const SharedCause>(SharedCause{.message = message, .least = 4});
  ForEachTensorBatch(model, TensorChoice::kAll, [&](std::span<const TensorEntry> batch) {
    std::vector<Result<ValueRange>> ranges(batch.size());
    ParallelFor(batch.size(), [&](size_t i) {
      if (HasRealWeights(batch[i])) ranges[i] = RealRangeOf(batch[i]);
    });
    for (size_t i = 0; i < batch.size(); ++i) {
      if (!ranges[i]) {
        out.CannotApply(fmt::format("{} cannot be read: {}", batch[i].description, ranges[i].error().message));
      } else if (const std::string value = WhatIsOutOfRange(*ranges[i], *limit); !value.empty()) {
        ReportTensor(batch[i], fmt::format("holds {}, beyond the limit of {}", value, *limit), out).Because(many);
      }
    }
  });
}

constexpr Rule kPolicyWeightRangeRules[] = {
    {
        .id = "policy/weight-range",
        .summary = "A weight is larger than the policy allows.",
        .details =
            "A floating-point parameter, or a constant of two or more elements, holds a value whose size is above "
            "`max-abs`. A quantized tensor counts by the numbers that it stands for. Optimizer state and metrics are "
            "left out, and so are masks that hold only zeros and infinities; NaN is left to `weights/nan`. Four or "
            "more tensors are one finding. The rule is silent until the option is given.",
        .help = "go back to an earlier checkpoint, or waive the tensor if it is a mask or a statistic of raw inputs",
        .check = WeightsAreInRange,
        .options = {kMaxAbs},
        .opens_values = true,
    },
};

}  // namespace

RuleTable PolicyWeightRangeRules() { return kPolicyWeightRangeRules; }

}  // namespace modellint
