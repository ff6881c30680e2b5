#include "model/inventory.h"

#include <algorithm>

#include "model/protobuf/protobuf_compat.h"

namespace modellint {
namespace {

void SortSignatures(GraphSummary& graph) {
  std::ranges::stable_sort(graph.signatures, {}, &SignatureSpec::name);
  for (SignatureSpec& signature : graph.signatures) {
    for (PortList* list : {&signature.inputs, &signature.outputs})
      std::ranges::stable_sort(list->ports, {}, &PortSpec::key);
  }
}

}  // namespace

Inventory InventoryOf(const Model& model) {
  Inventory inventory{.path = model.path(),
                      .kind = model.kind(),
                      .takes_requests = model.TakesRequests(),
                      .files = model.Files(),
                      .graphs = model.Graphs()};
  if (model.document() != nullptr) inventory.message_type = View(model.document()->root().GetDescriptor()->full_name());
  for (GraphSummary& graph : inventory.graphs) {
    std::erase_if(graph.ops, [](const OpUse& use) { return use.is_also_function; });
    if (!graph.is_positional) SortSignatures(graph);
  }
  model.ForEachTensor(TensorChoice::kWeights, [&](const TensorEntry& tensor) {
    inventory.tensors.push_back({tensor.name, tensor.dtype, tensor.shape, tensor.bytes, tensor.slices});
  });
  for (const FileFault& found : model.WhyIncomplete()) inventory.problems.push_back(found.fault.message);
  return inventory;
}

}  // namespace modellint
