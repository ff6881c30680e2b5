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

// Whether the release refuses a node with an attr that its op does not declare. Later ones ignore the attr.
bool RefusesUnknownAttrs(const OpRegistry& release);

// A dtype that not every release has.
struct LateType {
  DataType type;
  std::string_view since;
};
// A type in the value that the release does not have yet, or null.
const LateType* TypeLackedBy(const OpRegistry& release, const tensorflow::AttrValue& value);

// "TensorFlow 2.19"
std::string TargetName(const Model& model);

// The package that registers the op, such as "tensorflow-text"; empty if there is none that we know.
std::string_view AddonWith(std::string_view op);
// Also "tf.contrib", if the model's target has that.
std::string_view AddonWith(std::string_view op, const Model& model);

}  // namespace modellint
