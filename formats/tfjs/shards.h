#pragma once

#include <memory>
#include <string>

#include "base/tree.h"
#include "formats/tfjs/manifest.h"

namespace modellint {

// All shards of the model at `file`, end to end, as the loader joins them. If they hold the weights, each weight gets
// its content in the result. Otherwise that is null, with a fault.
std::unique_ptr<File> JoinTfjsShards(const Tree& tree, const std::string& file, TfjsManifest& manifest,
                                     ReaderFaults& faults);

}  // namespace modellint
