#pragma once

#include <string>
#include <string_view>

#include "formats/tensorflow/graph/op_registry.h"
#include "formats/tensorflow/graph/program.h"

// Which release a model is held to, and what is known of ops beyond its registry.
namespace modellint {

// The ops of the target release, or else of the newest.
const OpRegistry& TargetOps(const Model& model);

// Whether a release newer than any we know wrote the program, and the user has not chosen one to hold it to. Ops,
// attrs and types that we do not know may then be sound.
bool IsAheadOfKnownReleases(const Program& program);

// "TensorFlow 2.19"
std::string TargetName(const Model& model);

// The package that registers the op, such as "tensorflow-text"; empty if there is none that we know.
std::string_view AddonWith(std::string_view op);

}  // namespace modellint
