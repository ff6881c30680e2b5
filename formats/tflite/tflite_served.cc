#include "formats/tflite/tflite_served.h"

#include <set>
#include <utility>

namespace modellint {

ServedParts TraceTfliteSignatures(const TfliteModel& model, const GraphSummary& summary) {
  std::vector<int64_t> pending;
  pending.reserve(model.signatures.size());
  for (const TfliteSignature& signature : model.signatures) pending.push_back(signature.subgraph);
  if (pending.empty()) pending.push_back(0);

  std::set<int64_t> seen;
  std::set<std::pair<int64_t, int64_t>> read;  // By subgraph and tensor.
  std::map<std::string, int64_t> counts;
  while (!pending.empty()) {
    const int64_t index = pending.back();
    pending.pop_back();
    if (index < 0 || index >= std::ssize(model.subgraphs) || !seen.insert(index).second) continue;
    const TfliteSubgraph& subgraph = model.subgraphs[static_cast<size_t>(index)];
    for (const int32_t tensor : subgraph.outputs) read.emplace(index, tensor);
    for (const TfliteOperator& op : subgraph.operators) {
      ++counts[model.opcodes[op.opcode].Name()];
      for (const int32_t tensor : op.inputs) read.emplace(index, tensor);
      pending.insert(pending.end(), op.options.subgraphs.begin(), op.options.subgraphs.end());
    }
  }
  return {.graphs = {WithOpCounts(summary, counts)}, .has_tensor = [read = std::move(read)](const TensorEntry& tensor) {
            // Names need not be unique, but the place is `subgraphs[i].tensors[k]`.
            return read.contains({tensor.place.steps.at(0).index, tensor.place.steps.at(1).index});
          }};
}

}  // namespace modellint
