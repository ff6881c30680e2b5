#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace modellint {

// The known TensorFlow release that a user means: "2.15" for "2.15.1". The error lists the known ones.
Result<std::string> ReleaseNamed(std::string_view release);
// The same for Keras.
Result<std::string> KerasReleaseNamed(std::string_view release);

}  // namespace modellint
