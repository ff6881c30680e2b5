#pragma once

#include <span>
#include <string>

#include "formats/keras/config/layer.h"
#include "formats/keras/config/loader.h"
#include "formats/keras/files.h"
#include "formats/keras/weights/comparison.h"

namespace modellint {

// What one release of Keras makes of a whole model. It refers to the files and to the parsed config.
struct RebuiltKerasModel {
  RebuiltKerasModel(const KerasFiles& files, const KerasJson& config, KerasLoader::Setup setup);

  KerasLoader loader;
  KerasLayer model;
  bool is_built = false;  // The faults, if there are any, are in the weights.
  StoredVariables stored{};
};

// For files that do not name it: "1", "2" or "3".
std::string GuessKerasWriter(std::string_view config);

// Reports an HDF5 file whose ending Keras 3 does not take for one.
void CheckHdf5Ending(const std::string& path, KerasLoader& loader);

}  // namespace modellint
