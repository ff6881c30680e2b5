#include "formats/tensorflow/restore/restored_keys.h"

#include <vector>

#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/restore/saver.h"
#include "formats/tensorflow/served/origins.h"

namespace modellint {

RestoredKeys::RestoredKeys(const Program& program) {
  std::unordered_map<const Node*, std::vector<RestoredTensor>> read;
  const auto assigns = [](std::string_view op) { return op == "Assign" || op == "AssignVariableOp"; };
  for (const Node* assign : NodeSurvey::Of(program).WithOp(assigns)) {
    const Origins value = OriginsOf(*assign, 1);
    if (value.Only() == nullptr || !IsRestoreNode(*value.Only())) continue;
    const auto [tensors, is_new] = read.try_emplace(value.Only());
    if (is_new) tensors->second = TensorsReadBy(*value.Only());
    const auto port = static_cast<size_t>(value.all.front().port);
    if (port < tensors->second.size()) by_variable.emplace(OriginsOf(*assign, 0).Only(), tensors->second[port].key);
  }
}

}  // namespace modellint
