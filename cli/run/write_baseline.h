#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "cli/arguments.h"
#include "cli/run/examine.h"
#include "cli/run/run_plan.h"

namespace modellint {

// Fails on a file that is there and is no baseline of this release: writing would drop its records.
Result<Baseline> BaselineToUpdate(const std::string& path);

// Moves all diagnostics into the baseline. What the run has not looked at stays as it is recorded.
Status WriteBaseline(const Arguments& arguments, const RunPlan& plan, std::vector<Examined>& all);

}  // namespace modellint
