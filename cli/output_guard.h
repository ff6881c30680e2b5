#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "cli/arguments.h"

namespace modellint {

// Fails if `--write-baseline` or a `--report` would replace what cannot be made again: a model, a part of one, a
// config, or a baseline that is not being updated. `configs` are the files that the run has read as such.
Status RefuseHarmfulOutputs(const Arguments& arguments, const std::vector<std::string>& configs = {});

}  // namespace modellint
