#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/rule.h"
#include "model/model.h"

namespace modellint {
namespace {

bool HasBadNan(const NonFiniteTensor& tensor) {
  return tensor.scan.nans > 0 && (tensor.scan.values > 1 || tensor.trainable);
}

bool HasBadInfinity(const NonFiniteTensor& tensor) {
  return tensor.scan.infinities > 0 && (tensor.scan.has_finite_nonzero || tensor.trainable);
}

// Asked for once, since what the first rule reports changes the answer.
struct SuspectWeights {
  explicit SuspectWeights(const Model& model) : all(model.NonFiniteTensors()) {}
  std::vector<NonFiniteTensor> all;
};

// "[1, 2]"; nothing if the shape does not have that element.
std::optional<std::string> CoordinatesOf(int64_t position, const Shape& shape) {
  if (position >= shape.Elements().value_or(0)) return std::nullopt;
  std::vector<int64_t> coordinates(shape.rank());
  for (size_t axis = shape.rank(); axis-- > 0;) {
    coordinates[axis] = position % shape.dims()[axis];
    position /= shape.dims()[axis];
  }
  return Shape(coordinates).ToString();
}

// "has 2 NaN values, the first at [0, 1]"
std::string HowMany(const NonFiniteTensor& weights, int64_t count, int64_t first, std::string_view adjective) {
  if (count == weights.scan.values) return fmt::format("is {}{}", adjective, count > 1 ? " throughout" : "");
  const auto coordinates = CoordinatesOf(first, weights.shape);
  return fmt::format("has {} {} {}{}", count, adjective, count == 1 ? "value" : "values",
                     coordinates ? fmt::format(", {}at {}", count == 1 ? "" : "the first ", *coordinates) : "");
}

// A few tensors are worth a look each; many mean that training as a whole went wrong.
std::shared_ptr<const SharedCause> ManyTensorsHold(std::string_view what) {
  const auto message = [what](size_t count, const std::string& names) {
    return fmt::format("{} tensors hold {}: {}", count, what, names);
  };
  return std::make_shared<const SharedCause>(SharedCause{.message = message, .least = 4});
}

void ReportWeights(const NonFiniteTensor& weights, const std::string& how_many,
                   const std::shared_ptr<const SharedCause>& cause, Reporter& out) {
  out.Add({weights.place, weights.subject, weights.description + " " + how_many, "", weights.keys, cause});
}

void WeightsHoldNoNan(const Model& model, Reporter& out) {
  const auto cause = ManyTensorsHold("NaN");
  for (const NonFiniteTensor& weights : model.Derived<SuspectWeights>().all) {
    if (HasBadNan(weights))
      ReportWeights(weights, HowMany(weights, weights.scan.nans, weights.scan.first_nan, "NaN"), cause, out);
  }
}

void WeightsHoldNoInfinity(const Model& model, Reporter& out) {
  const auto cause = ManyTensorsHold("infinities");
  for (const NonFiniteTensor& weights : model.Derived<SuspectWeights>().all) {
    if (!HasBadInfinity(weights) || (HasBadNan(weights) && out.IsOn("weights/nan"))) continue;
    const std::string how_many = HowMany(weights, weights.scan.infinities, weights.scan.first_infinity, "infinite");
    ReportWeights(weights, weights.infinity_cause.empty() ? how_many : how_many + "; " + weights.infinity_cause, cause,
                  out);
  }
}

constexpr Rule kWeightsRules[] = {
    {
        .id = "weights/nan",
        .severity = Severity::kError,
        .summary = "Weights hold a NaN.",
        .details =
            "Every floating-point or complex tensor that a model stores is scanned, and every `Const` that stores "
            "more than one value. TensorFlow saves, loads and runs a NaN without complaint. A single NaN that is "
            "not trainable passes as a marker, and so does a constant that only feeds an input pipeline. "
            "The subject is the variable's name, and a waiver may also give its key. Four or more tensors are one "
            "finding. `--no-weights` turns the scan off.",
        .help = "training probably diverged: go back to a checkpoint from before the first NaN",
        .check = WeightsHoldNoNan,
        .scans_values = true,
    },
    {
        .id = "weights/inf",
        .severity = Severity::kWarning,
        .summary = "Weights hold an infinity.",
        .details =
            "A tensor holds an infinity, and is trainable or also holds a finite value other than 0. So masks of 0 "
            "and -inf pass, as do running minima and maxima that were never updated. The same tensors are "
            "scanned as for `weights/nan`.",
        .help = "look for an overflow in training or in a cast to a narrower type; waive the tensor if it is a mask or "
                "bound",
        .check = WeightsHoldNoInfinity,
        .scans_values = true,
    },
};

}  // namespace

RuleTable WeightsRules() { return kWeightsRules; }

}  // namespace modellint
