#pragma once

#include <string_view>
#include <vector>

#include "formats/tflite/tflite_file.h"

// Which release of the stock interpreter has a kernel for what. Releases have TensorFlow's numbers, which LiteRT's
// sources go on using.
namespace modellint {

// By version, from 1: the first release with a kernel, such as "2.17", or "-" if the version was withdrawn. Empty for
// an operator that no release has a kernel for.
std::vector<std::string_view> ReleasesOfTfliteOp(const TfliteOpcode& code);
// That of the code's own version; empty if there is none.
std::string_view FirstReleaseWith(const TfliteOpcode& code);

// Whether `runtime` is `release` or later. "2.15" stands for all of its patch releases.
bool RuntimeReaches(std::string_view runtime, std::string_view release);

}  // namespace modellint
