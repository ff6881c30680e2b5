#pragma once

#include <string>
#include <string_view>

#include "formats/tensorflow/graph/program.h"

// What is known of ops beyond the registry of the target release.
namespace modellint {

// Whether a release newer than any we know wrote the program, and the user has not chosen one to hold it to. Ops,
// attrs and types that we do not know may then be sound.
bool IsAheadOfKnownReleases(const Program& program);

// "TensorFlow 2.19"
std::string TargetName(const Model& model);

// The package that registers the op, such as "tensorflow-text"; empty if there is none that we know.
std::string_view AddonWith(std::string_view op);

}  // namespace modellint
