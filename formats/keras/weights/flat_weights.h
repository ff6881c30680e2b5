#pragma once

#include <optional>
#include <vector>

#include "formats/keras/config/layer.h"

namespace modellint {

struct FlatWeight {
  const KerasLayer* layer;
  const KerasVariable* variable;
  bool is_frozen;  // By its layer, or by one that holds that.

  bool IsTrained() const { return variable->trainable && !is_frozen; }
};

// Those of a layer and of all in it, layer by layer. Nothing unless they are all known.
std::optional<std::vector<FlatWeight>> FlatWeightsOf(const KerasLayer& layer);

}  // namespace modellint
