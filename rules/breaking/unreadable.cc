#include "engine/rule.h"
#include "model/model.h"

namespace modellint {
namespace {

void NewModelIsReadable(const Model& model, Reporter& out) {
  if (const auto found = model.WhyNotComparable()) {
    out.Add(found->fault.place, found->fault.subject, "the new model cannot be compared: {}", found->fault.message);
  }
}

constexpr Rule kBreakingModelRules[] = {
    {
        .id = "breaking/unreadable",
        .summary = "The new model cannot be read.",
        .details = "Its graph file or its checkpoint's index is missing or damaged, so nothing that the old model "
                   "offered is known to be there. It is then the only diagnostic. Tensor data is not looked at.",
        .help = "run `modellint check` on it",
        .check = Each<NewModelIsReadable>,
        .reports_unreadable = true,
        .compares_models = true,
    },
};

}  // namespace

RuleTable BreakingModelRules() { return kBreakingModelRules; }

}  // namespace modellint
