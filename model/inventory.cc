#include "model/inventory.h"

#include <algorithm>

#include "formats/tensorflow/checkpoint/checkpoint.h"
#include "formats/tensorflow/checkpoint/extent.h"
#include "formats/tensorflow/graph/constant.h"
#include "formats/tensorflow/graph/op_registry.h"
#include "formats/tensorflow/graph/signatures.h"
#include "formats/tflite/tflite_model.h"
#include "model/protobuf/protobuf_compat.h"

namespace modellint {
namespace {

template <typename Entries>
std::vector<InventoryPort> InventoryPortsOf(const Entries& entries) {
  std::vector<InventoryPort> ports;
  for (const auto& entry : entries) {
    const std::vector<std::string_view> names = TensorNamesOf(entry.value());
    ports.push_back({entry.key(), {names.begin(), names.end()}, SpecOf(entry.value())});
  }
  std::ranges::stable_sort(ports, {}, &InventoryPort::key);
  return ports;
}

void DateOps(InventoryGraph& graph) {
  std::vector<std::string> known;
  for (const auto& [op, count] : graph.ops) (FirstReleaseWith(op) != nullptr ? known : graph.unknown_ops).push_back(op);
  std::vector<std::string> lacking_before;
  for (const OpRegistry& release : OpRegistry::All()) {
    std::vector<std::string> lacking = known;
    std::erase_if(lacking, [&](const std::string& op) { return release.Find(op) != nullptr; });
    if (lacking.empty()) {
      graph.oldest_release = release.release();
      graph.limiting_ops = lacking_before;
      return;
    }
    lacking_before = lacking;
  }
}

InventoryGraph InventoryOfProgram(const Program& program) {
  InventoryGraph graph{.nodes = static_cast<int64_t>(program.node_count()),
                       .functions = static_cast<int64_t>(program.graphs().size()) - 1};
  if (const tensorflow::MetaGraphDef* meta_graph = program.meta_graph()) {
    for (const std::string_view tag : TagsOf(*meta_graph)) graph.tags.emplace_back(tag);
    graph.written_by = meta_graph->meta_info_def().tensorflow_version();
  }
  for (const Signature& signature : Signature::AllIn(program)) {
    graph.signatures.push_back({signature.name, signature.def.method_name(), InventoryPortsOf(signature.def.inputs()),
                                InventoryPortsOf(signature.def.outputs())});
  }
  std::ranges::stable_sort(graph.signatures, {}, &InventorySignature::name);
  for (const Node& node : program.top().nodes()) {
    if (!graph.signatures.empty() || node.op() != "Placeholder") continue;
    graph.placeholders.push_back(
        {node.name(), {node.name() + ":0"}, {.dtype = node.TypeAttr("dtype"), .shape = node.ShapeAttr("shape")}});
  }
  for (const Graph& body : program.graphs()) {
    for (const Node& node : body.nodes()) {
      if (node.callee() == nullptr) ++graph.ops[node.op()];
    }
  }
  DateOps(graph);
  return graph;
}

void ListConstants(const Model& model, Inventory& inventory) {
  for (const Node* node : Node::AllIn(model)) {
    const tensorflow::TensorProto* tensor = ConstantOf(node);
    if (tensor == nullptr) continue;
    const Shape shape(tensor->tensor_shape());
    const int64_t elements = shape.Elements().value_or(0);
    int64_t bytes = 0;
    if (elements < 2 || __builtin_mul_overflow(elements, ByteWidth(tensor->dtype()), &bytes)) continue;
    for (const std::string& text : tensor->string_val()) bytes += static_cast<int64_t>(text.size());
    inventory.tensors.push_back({node->QualifiedName(), tensor->dtype(), shape, bytes});
  }
}

void ListCheckpoint(const Checkpoint& checkpoint, Inventory& inventory) {
  for (const StoredTensor& stored : checkpoint.tensors()) {
    InventoryTensor tensor{std::string(stored.name), stored.dtype, stored.shape(), stored.size};
    for (const StoredSlice& slice : stored.slices) tensor.slices.push_back(SliceText(slice.extents));
    inventory.tensors.push_back(std::move(tensor));
  }
  for (const FileFault& found : checkpoint.file_faults()) inventory.problems.push_back(found.fault.message);
  for (const CheckpointFault& found : checkpoint.faults()) {
    if (!found.harmless()) inventory.problems.push_back(found.fault.message);
  }
}

TensorSpec SpecOfTfliteTensor(const TfliteTensor& tensor) {
  const TfliteType* type = FindTfliteType(tensor.type);
  return {.dtype = type != nullptr ? type->dtype : tensorflow::DT_INVALID, .shape = Shape(tensor.declared_shape())};
}

InventorySignature InventoryOfTfliteSignature(const TfliteModel& model, const TfliteSignature& signature) {
  const auto ports_of = [&](const std::vector<TfliteLabel>& labels) {
    std::vector<InventoryPort> ports;
    for (const TfliteLabel& label : labels) {
      const TfliteTensor& tensor = model.subgraphs.at(signature.subgraph).tensors.at(label.index);
      ports.push_back({label.name, {tensor.name}, SpecOfTfliteTensor(tensor)});
    }
    return ports;
  };
  return {.name = signature.key, .inputs = ports_of(signature.inputs), .outputs = ports_of(signature.outputs)};
}

// What a file without signatures offers: the inputs and outputs of its first subgraph.
TfliteSignature ImplicitTfliteSignature(const TfliteSubgraph& subgraph) {
  const auto labels_of = [&](const std::vector<int32_t>& indexes) {
    std::vector<TfliteLabel> labels;
    for (const int32_t index : indexes) {
      if (index >= 0) labels.push_back({subgraph.tensors.at(index).name, static_cast<uint32_t>(index)});
    }
    return labels;
  };
  return {"", 0, labels_of(subgraph.inputs), labels_of(subgraph.outputs)};
}

void ListTflite(const TfliteModel& model, Inventory& inventory) {
  InventoryGraph graph{.functions = static_cast<int64_t>(model.subgraphs.size()) - 1, .ops = model.OperatorCounts()};
  for (const TfliteSignature& signature :
       model.signatures.empty() ? std::vector{ImplicitTfliteSignature(model.subgraphs.front())} : model.signatures) {
    graph.signatures.push_back(InventoryOfTfliteSignature(model, signature));
  }
  graph.oldest_release = model.min_runtime_version;
  for (const TfliteSubgraph& subgraph : model.subgraphs) {
    graph.nodes += static_cast<int64_t>(subgraph.operators.size());
    for (const TfliteTensor& tensor : subgraph.tensors) {
      const auto bytes = static_cast<int64_t>(model.StoredBytes(tensor));
      const TensorSpec spec = SpecOfTfliteTensor(tensor);
      if (bytes > 0 && spec.shape.Elements() > 1)
        inventory.tensors.push_back({tensor.name, spec.dtype, spec.shape, bytes});
    }
  }
  inventory.graphs.push_back(std::move(graph));
}

}  // namespace

Inventory InventoryOf(const Model& model) {
  Inventory inventory{.path = model.path(), .kind = model.kind(), .files = FilesOf(model)};
  if (model.file_fault()) inventory.problems.push_back(model.file_fault()->fault.message);
  if (model.document() != nullptr) inventory.message_type = View(model.document()->root().GetDescriptor()->full_name());
  for (const Program& program : Program::AllIn(model)) inventory.graphs.push_back(InventoryOfProgram(program));
  if (Checkpoint::Of(model).exists()) {
    ListCheckpoint(Checkpoint::Of(model), inventory);
  } else {
    ListConstants(model, inventory);
  }
  const auto& tflite = model.Derived<TfliteReading>();
  if (tflite.model) ListTflite(*tflite.model, inventory);
  if (tflite.file_fault) inventory.problems.push_back(tflite.file_fault->fault.message);
  for (const Fault& fault : tflite.malformations) inventory.problems.push_back(fault.message);
  return inventory;
}

}  // namespace modellint
