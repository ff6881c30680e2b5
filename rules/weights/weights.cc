#include <cstddef>
#include <cstdint>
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

void ReportWeights(const NonFiniteTensor& weights, int64_t count, int64_t first, std::string_view adjective,
                   Reporter& out) {
  if (count == weights.scan.values) {
    out.Add(weights.place, weights.subject, "{} is {}{}", weights.description, adjective,
            count > 1 ? " throughout" : "");
    return;
  }
  const auto coordinates = CoordinatesOf(first, weights.shape);
  out.Add(weights.place, weights.subject, "{} has {} {} {}{}", weights.description, count, adjective,
          count == 1 ? "value" : "values",
          coordinates ? fmt::format(", {}at {}", count == 1 ? "" : "the first ", *coordinates) : "");
}

void WeightsHoldNoNan(const Model& model, Reporter& out) {
  for (const NonFiniteTensor& weights : model.Derived<SuspectWeights>().all) {
    if (HasBadNan(weights)) ReportWeights(weights, weights.scan.nans, weights.scan.first_nan, "NaN", out);
  }
}

void WeightsHoldNoInfinity(const Model& model, Reporter& out) {
  for (const NonFiniteTensor& weights : model.Derived<SuspectWeights>().all) {
    if (!HasBadInfinity(weights) || (HasBadNan(weights) && out.IsOn("weights/nan"))) continue;
    ReportWeights(weights, weights.scan.infinities, weights.scan.first_infinity, "infinite", out);
  }
}

constexpr Rule kWeightsRules[] = {
    {
        .id = "weights/nan",
        .severity = Severity::kError,
        .summary = "Weights hold a NaN.",
        .details =
            "Every floating-point or complex tensor of the checkpoint is scanned, and every `Const` that stores "
            "more than one value. TensorFlow saves, loads and runs a NaN without complaint. A single NaN that is "
            "not trainable passes as a marker, and so does a constant that only feeds an input pipeline. "
            "`--no-weights` turns the scan off.",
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
