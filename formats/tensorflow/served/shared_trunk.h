#pragma once

#include <functional>
#include <vector>

#include "formats/tensorflow/graph/signatures.h"

// Questions about every signature, in time that does not grow with the signatures times the nodes that they share.
namespace modellint {

// Visits each signature with the top-level nodes that it runs, leaving out most that an earlier one runs. A placeholder
// that an earlier one feeds may be left out too.
void ForEachNewlyServed(const Program& program, const std::function<void(const Signature&, const Reach&)>& visit);

// The nodes of the ops Placeholder and PlaceholderV2 that its outputs need and its inputs do not feed.
std::vector<const Node*> UnfedPlaceholdersOf(const Signature& signature);

}  // namespace modellint
