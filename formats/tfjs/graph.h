#pragma once

#include <memory>
#include <string_view>

#include "formats/tfjs/manifest.h"
#include "model/protobuf/document.h"

// A graph model, whose topology is a GraphDef in JSON.
namespace modellint {

// The graph and its signature as a MetaGraphDef, with the small constants filled in from the shards. Reports what
// `loadGraphModel` and `execute` refuse for reasons of their own. `manifest` is null if it is broken.
std::unique_ptr<Document> ReadTfjsGraph(const Json& model, const TfjsManifest* manifest, File file,
                                        const ModelOptions& options, ReaderFaults& faults);

// Whether a built-in rule is true of a graph that TensorFlow.js runs.
bool JudgesTfjsGraph(std::string_view rule_id);

}  // namespace modellint
