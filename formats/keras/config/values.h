#pragma once

#include <string>

#include "formats/keras/config/classes.h"

namespace modellint {

// The plain values among an object's arguments: sizes, tuples, rates and choices.
void CheckArgumentValues(KerasClass type, const KerasJson& config, const std::string& user, KerasLoader& loader);

// 2 for "Conv2DTranspose"; 0 for a class without such a part in its name.
size_t SpatialRankOf(std::string_view class_name);

}  // namespace modellint
