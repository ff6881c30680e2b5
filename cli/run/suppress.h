#pragma once

#include <string>
#include <vector>

#include "cli/run/examine.h"
#include "cli/run/run_plan.h"

// What takes findings out of the reports. For a locked rule, the lock's waivers and baseline stand in for the config's.
namespace modellint {

// Notes the locks on the rules that have reported. It comes before the others. `model` is null for a config file.
void NoteLocks(const RunPlan& plan, const GlobTarget* model, Examined& examined);

void ApplyWaivers(const RunPlan& plan, const GlobTarget& model, Examined& examined);

// Says how many it removed of these diagnostics, which are about the same model or file as `examined`.
int ApplyBaselines(const RunPlan& plan, const Examined& examined, std::vector<Diagnostic>& diagnostics);

}  // namespace modellint
