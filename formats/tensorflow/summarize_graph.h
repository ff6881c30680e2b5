#pragma once

#include "formats/tensorflow/graph/program.h"
#include "model/graph_summary.h"

namespace modellint {

GraphSummary SummarizeProgram(const Program& program);

}  // namespace modellint
