#pragma once

#include <string>

#include "base/tree.h"
#include "formats/keras/config/layer.h"

namespace modellint {

// Reports the adapted lookups whose vocabulary is neither in the config nor in `folder`. An .h5 file has no `tree`.
void CheckVocabularies(const KerasLayer& model, const Tree* tree, const std::string& folder, KerasLoader& loader);

}  // namespace modellint
