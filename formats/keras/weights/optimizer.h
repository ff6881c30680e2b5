#pragma once

#include "formats/hdf5/hdf5_file.h"
#include "formats/keras/config/layer.h"

namespace modellint {

// The stored variables of the optimizer, whose object in the config this is, against the weights that it trains.
void CheckOptimizerState(const KerasLayer& model, const KerasJson& optimizer, const Hdf5File& file,
                         KerasLoader& loader);

}  // namespace modellint
