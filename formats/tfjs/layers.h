#pragma once

#include <optional>
#include <string>

#include "formats/tfjs/manifest.h"
#include "model/graph_summary.h"

// A layers model, whose topology is a config of Keras 2.
namespace modellint {

// Reports what `loadLayersModel` refuses. `manifest` is null if it is broken.
GraphSummary ReadTfjsLayers(const Json& topology, const TfjsManifest* manifest, const std::string& file,
                            const ModelOptions& options, ReaderFaults& faults);

}  // namespace modellint
