#include "rules/saver/warm_start.h"

#include <algorithm>
#include <string>
#include <vector>

#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/restore/missing_keys.h"
#include "formats/tensorflow/restore/restore_plan.h"
#include "rules/common/restore_tally.h"
#include "rules/common/shape_causes.h"
#include "rules/common/shared_causes.h"
#include "rules/common/weights_to_restore.h"

namespace modellint {
namespace {

Finding& ReportWeight(const TensorEntry& tensor, std::string message, Reporter& out) {
  Finding& finding = out.Add({tensor.place, tensor.name, std::move(message)});
  if (!tensor.variable.empty()) finding.fault.aliases = {tensor.variable};
  return finding;
}

}  // namespace

bool IsRestoredByItsWeights(const Model& model) {
  const auto& weights = model.Derived<WeightsToRestore>();
  return !weights.sources.empty() && !weights.tensors.empty();
}

void ReportWeightsNotStored(const Model& model, Reporter& out) {
  const auto& weights = model.Derived<WeightsToRestore>();
  for (const WeightSource& source : weights.sources) {
    MissingKeys keys(source);
    std::vector<const TensorEntry*> missing;
    for (const TensorEntry& tensor : weights.tensors) {
      if (const StoredTensor* stored = StoredFor(tensor, source)) {
        keys.AddFound(*stored);
      } else if (!MayDiffer(tensor, source)) {
        missing.push_back(&tensor);
        keys.AddMissing(std::string(source.crosses_formats ? WithoutVariableValue(tensor.name) : tensor.name),
                        tensor.shape);
      }
    }
    if (!missing.empty() && MayBePairedByOrder(model, weights.tensors, source.checkpoint)) {
      out.Add(InFile(model.source().file), source.checkpoint.prefix(),
              "{} has tensors of all the model's shapes, but lacks {} of their names, so it fits only if the layers "
              "are in the same order",
              source.Describe(), missing.size())
          .Help("save both sides as .weights.h5, which can be compared exactly")
          .AtMost(Severity::kWarning);
      continue;
    }
    keys.Guess();
    const Severity ceiling = CeilingOfUnrestored(model, source);
    for (size_t i = 0; i < missing.size(); ++i) {
      const std::string shared = keys.SharedSuggestion(i);
      ReportWeight(*missing[i],
                   fmt::format("{} is not in {}{}", missing[i]->description, source.Describe(), keys.Suggestion(i)),
                   out)
          .Because(CauseIn(model, {.things = "tensors",
                                   .after = fmt::format(" are not in {}{}", source.Describe(), shared),
                                   .least = shared.empty() ? kManyFaults : 2}))
          .AtMost(ceiling)
          .fault.help = keys.Help(i);
    }
  }
}

void ReportWeightsStoredOtherwise(const Model& model, Reporter& out) {
  const auto& weights = model.Derived<WeightsToRestore>();
  for (const WeightSource& source : weights.sources) {
    const Severity ceiling = CeilingOfUnrestored(model, source);
    ShapeCauses causes;
    for (const TensorEntry& tensor : weights.tensors) {
      const StoredTensor* stored = StoredFor(tensor, source);
      if (stored == nullptr || MayDiffer(tensor, source)) continue;
      const bool fits = tensor.shape.CompatibleWith(stored->shape());
      if (fits && tensor.dtype == stored->dtype) continue;
      const std::string needed = fits ? TypeName(tensor.dtype) : tensor.shape.ToString();
      const std::string held = fits ? TypeName(stored->dtype) : stored->shape().ToString();
      const bool is_cast = fits && CastsOnRestore(model);
      const std::string_view effect = is_cast ? ", which a loader casts" : "";
      Finding& finding = ReportWeight(tensor,
                                      fmt::format("{} is {}, but {} holds {} for it{}", tensor.description, needed,
                                                  source.Describe(), held, effect),
                                      out)
                             .Because(CauseIn(model, {.things = "tensors",
                                                      .after = fmt::format(" are {}, but {} holds {} for them{}",
                                                                           needed, source.Describe(), held, effect)}))
                             .AtMost(is_cast ? Severity::kWarning : ceiling)
                             .Help("{}", is_cast ? "if the cast is meant, waive this" : kMayDifferHelp);
      causes.Add(finding, tensor.shape, stored->shape());
    }
    causes.Assign(model, source.Describe());
  }
}

bool ComparesWarmStart(const Model& model, const Settings& settings) {
  const auto compares = [](const RuleSetting& setting) {
    return setting.severity != Severity::kOff && !setting.rule->reports_unreadable &&
           (setting.rule->family() == "saver" || setting.rule->family() == "variable");
  };
  if (model.options().restores.empty() || std::ranges::none_of(settings.rules, compares)) return false;
  return IsRestoredByItsWeights(model) ||
         std::ranges::any_of(RestorePlan::AllIn(model), [](const RestorePlan& plan) { return !plan.needs.empty(); }) ||
         std::ranges::any_of(Program::AllIn(model), &Program::is_object_based);
}

}  // namespace modellint
