#include "rules/saver/warm_start.h"

#include <algorithm>

#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/restore/restore_plan.h"

namespace modellint {

bool ComparesWarmStart(const Model& model, const Settings& settings) {
  const auto compares = [](const RuleSetting& setting) {
    return setting.severity != Severity::kOff &&
           (setting.rule->family() == "saver" || setting.rule->family() == "variable");
  };
  if (model.options().restores.empty() || std::ranges::none_of(settings.rules, compares)) return false;
  return std::ranges::any_of(RestorePlan::AllIn(model), [](const RestorePlan& plan) { return !plan.needs.empty(); }) ||
         std::ranges::any_of(Program::AllIn(model), &Program::is_object_based);
}

}  // namespace modellint
