#pragma once

#include <vector>

#include "engine/diagnostic.h"

namespace modellint {

// Makes one diagnostic of those of one model that share a cause. It comes last, after waivers and the baseline.
void FoldSharedCauses(std::vector<Diagnostic>& diagnostics);

}  // namespace modellint
