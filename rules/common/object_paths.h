#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "formats/tensorflow/checkpoint/checkpoint.h"

namespace modellint {

// The paths from the root of a TF2 checkpoint to its variables. A restore goes by any of them, while a key is only the
// shortest, which for a compiled Keras model leads through the optimizer.
class ObjectPaths {
 public:
  explicit ObjectPaths(const Checkpoint& checkpoint);

  // The variable at `dense/kernel`, or null.
  const StoredTensor* Find(std::string_view path) const;
  // By key, the shortest path of each variable that is the model's and not only its optimizer's.
  std::map<std::string_view, std::string> OfModelVariables() const;

 private:
  const Checkpoint& checkpoint_;
  std::map<std::pair<int, std::string>, int> children_;  // By the parent, and the name as a key spells it.
};

}  // namespace modellint
