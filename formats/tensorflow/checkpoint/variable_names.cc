#include "formats/tensorflow/checkpoint/variable_names.h"

#include <string>

#include "base/text.h"

namespace modellint {

std::unordered_map<std::string_view, std::string_view> VariableNamesByKey(const Checkpoint& checkpoint) {
  std::unordered_map<std::string_view, std::string_view> names;
  if (checkpoint.object_graph() == nullptr) return names;
  for (const auto& object : checkpoint.object_graph()->nodes()) {
    for (const auto& attribute : object.attributes()) {
      const std::string& name = attribute.full_name();
      if (name != "Variable" && !Contains(attribute.checkpoint_key(), name)) names[attribute.checkpoint_key()] = name;
    }
  }
  return names;
}

}  // namespace modellint
