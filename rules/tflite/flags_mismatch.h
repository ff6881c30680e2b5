#pragma once

#include "engine/reporter.h"
#include "formats/converter/request.h"

namespace modellint {

// Compares the first subgraph of each converted file with the inputs and outputs that the flags ask for.
void ConvertedFileFitsFlags(const ConverterRequest& request, Reporter& out);

}  // namespace modellint
