#include "config/release_name.h"

#include <vector>

#include "base/text.h"
#include "formats/keras/releases.h"
#include "formats/tensorflow/graph/op_registry.h"

namespace modellint {

Result<std::string> ReleaseNamed(std::string_view release) {
  if (const OpRegistry* registry = OpRegistry::ForRelease(release)) return std::string(registry->release());
  std::vector<std::string_view> known;
  for (const OpRegistry& registry : OpRegistry::All()) known.push_back(registry.release());
  return Fail("unknown TensorFlow release '{}'; the known ones are {}", release, QuotedList(known, known.size()));
}

Result<std::string> KerasReleaseNamed(std::string_view release) {
  if (const KerasRelease* keras = KerasRelease::Named(release)) return std::string(keras->name());
  std::vector<std::string_view> known;
  for (const KerasRelease& keras : KerasRelease::All()) known.push_back(keras.name());
  return Fail("unknown Keras release '{}'; the known ones are {}", release, QuotedList(known, known.size()));
}

}  // namespace modellint
