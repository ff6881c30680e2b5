#include "model/inventory.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/parallel.h"
#include "model/protobuf/protobuf_compat.h"
#include "model/weights/copies.h"
#include "model/weights/tensor_values.h"

namespace modellint {
namespace {

void SortSignatures(GraphSummary& graph) {
  std::ranges::stable_sort(graph.signatures, {}, &SignatureSpec::name);
  for (SignatureSpec& signature : graph.signatures) {
    for (PortList* list : {&signature.inputs, &signature.outputs})
      std::ranges::stable_sort(list->ports, {}, &PortSpec::key);
  }
}

void AddTensors(std::span<const TensorEntry> batch, bool explains_failures, Inventory& inventory) {
  std::vector<Result<std::optional<ValueStatistics>>> values(batch.size(), std::optional<ValueStatistics>());
  if (inventory.has_values) ParallelFor(batch.size(), [&](size_t i) { values[i] = StatisticsOf(batch[i]); });
  for (size_t i = 0; i < batch.size(); ++i) {
    const TensorEntry& tensor = batch[i];
    inventory.tensors.push_back({tensor.name, tensor.dtype, tensor.shape, tensor.bytes, tensor.slices,
                                 tensor.Label() == tensor.name ? "" : tensor.Label(), tensor.role, tensor.is_in_graph});
    if (values[i] && *values[i]) inventory.tensors.back().values = std::make_shared<ValueStatistics>(**values[i]);
    if (!values[i] && explains_failures) {
      inventory.problems.push_back(
          fmt::format("the values of {} cannot be read: {}", tensor.description, values[i].error().message));
    }
  }
}

}  // namespace

uint64_t Inventory::Parameters() const {
  uint64_t count = 0;
  for (const InventoryTensor& tensor : tensors) {
    if (tensor.role == TensorRole::kParameter) count += static_cast<uint64_t>(tensor.shape.Elements().value_or(0));
  }
  return count;
}

uint64_t Inventory::BytesOf(TensorRole role) const {
  uint64_t bytes = 0;
  for (const InventoryTensor& tensor : tensors) {
    if (tensor.role == role) bytes += tensor.BytesTaken();
  }
  return bytes;
}

Inventory InventoryOf(const Model& model) {
  Inventory inventory{.path = model.path(),
                      .kind = model.kind(),
                      .takes_requests = model.TakesRequests(),
                      .files = model.Files(),
                      .graphs = model.Graphs(),
                      .has_values = model.options().opens_values};
  if (model.document() != nullptr) inventory.message_type = View(model.document()->root().GetDescriptor()->full_name());
  for (GraphSummary& graph : inventory.graphs) {
    std::erase_if(graph.ops, [](const OpUse& use) { return use.is_also_function; });
    if (!graph.is_positional) SortSignatures(graph);
  }
  for (const FileFault& found : model.WhyIncomplete()) inventory.problems.push_back(found.fault.message);
  const bool is_whole = inventory.problems.empty();
  ForEachTensorBatch(model, TensorChoice::kWeights,
                     [&](std::span<const TensorEntry> batch) { AddTensors(batch, is_whole, inventory); });
  for (const auto& [position, copy] : FindCopies(model)) {
    inventory.tensors[position].role = TensorRole::kCopy;
    inventory.tensors[position].shares_bytes = copy == TensorCopy::kSharesBytes;
  }
  return inventory;
}

}  // namespace modellint
