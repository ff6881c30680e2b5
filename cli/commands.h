#pragma once

#include "base/result.h"
#include "cli/arguments.h"

namespace modellint {

enum class Outcome { kClean = 0, kFindings = 1 };

// An error is printed, and is exit status 2.
Result<Outcome> RunCheck(const Arguments& arguments);
Result<Outcome> RunDiff(const Arguments& arguments);
Result<Outcome> RunInspect(const Arguments& arguments);
Result<Outcome> RunListRules(const Arguments& arguments);
Result<Outcome> RunExplain(const Arguments& arguments);
Result<Outcome> RunConfig(const Arguments& arguments);
Result<Outcome> RunInit(const Arguments& arguments);
Result<Outcome> RunMerge(const Arguments& arguments);

}  // namespace modellint
