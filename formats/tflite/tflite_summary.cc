#include "formats/tflite/tflite_summary.h"

#include <map>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

namespace modellint {
namespace {

Place SubgraphPlace(const TfliteModel& model, size_t subgraph) {
  return InFile(model.path).Field("subgraphs", static_cast<int64_t>(subgraph));
}

TensorSpec SpecOfTfliteTensor(const TfliteTensor& tensor) {
  const TfliteType* type = FindTfliteType(tensor.type);
  return {.dtype = type != nullptr ? type->dtype : tensorflow::DT_INVALID, .shape = Shape(tensor.declared_shape())};
}

SignatureSpec SummarizeTfliteSignature(const TfliteModel& model, const TfliteSignature& signature, const Place& place) {
  const auto ports_of = [&](const std::vector<TfliteLabel>& labels, std::string_view field) {
    PortList list{.place = place.Field(field)};
    for (const TfliteLabel& label : labels) {
      const TfliteTensor& tensor = model.subgraphs.at(signature.subgraph).tensors.at(label.index);
      const Place at = SubgraphPlace(model, signature.subgraph).Field("tensors", label.index);
      list.ports.push_back({.key = label.name,
                            .spec = SpecOfTfliteTensor(tensor),
                            .tensors = {tensor.name},
                            .dtype_place = at.Field("type"),
                            .shape_place = at.Field("shape")});
    }
    return list;
  };
  return {.name = signature.key,
          .inputs = ports_of(signature.inputs, "inputs"),
          .outputs = ports_of(signature.outputs, "outputs")};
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

std::vector<OpUse> TfliteOpUses(const TfliteModel& model) {
  std::map<std::string, OpUse> by_name;
  std::vector<OpUse*> by_opcode(model.opcodes.size());
  for (size_t subgraph = 0; subgraph < model.subgraphs.size(); ++subgraph) {
    const std::vector<TfliteOperator>& operators = model.subgraphs[subgraph].operators;
    for (size_t i = 0; i < operators.size(); ++i) {
      OpUse*& use = by_opcode[operators[i].opcode];
      if (use == nullptr) use = &by_name[model.opcodes[operators[i].opcode].Name()];
      if (use->count++ > 0) continue;
      use->first_user =
          subgraph == 0 ? fmt::format("operator {}", i) : fmt::format("operator {} of subgraph {}", i, subgraph);
      use->first = SubgraphPlace(model, subgraph).Field("operators", static_cast<int64_t>(i));
    }
  }
  std::vector<OpUse> uses;
  for (auto& [name, use] : by_name) uses.emplace_back(std::move(use)).op = name;
  return uses;
}

}  // namespace

GraphSummary SummarizeTflite(const TfliteModel& model) {
  GraphSummary graph{.place = InFile(model.path).Field("subgraphs"),
                     .terms = {.node = "operator", .function = "further subgraph", .release = "runtime"},
                     .signatures_place = InFile(model.path).Field("signature_defs"),
                     .is_positional = true,
                     .functions = std::ssize(model.subgraphs) - 1,
                     .ops = TfliteOpUses(model),
                     .age = {.oldest_release = model.min_runtime_version}};
  for (const TfliteSubgraph& subgraph : model.subgraphs) graph.nodes += std::ssize(subgraph.operators);
  graph.nodes_in_functions = graph.nodes - std::ssize(model.subgraphs.front().operators);
  for (size_t i = 0; i < model.signatures.size(); ++i) {
    const Place place = InFile(model.path).Field("signature_defs", static_cast<int64_t>(i));
    graph.signatures.push_back(SummarizeTfliteSignature(model, model.signatures[i], place));
  }
  if (graph.signatures.empty()) {
    graph.signatures.push_back(
        SummarizeTfliteSignature(model, ImplicitTfliteSignature(model.subgraphs.front()), SubgraphPlace(model, 0)));
  }
  return graph;
}

void ListTfliteTensors(const TfliteModel& model, const TensorVisitor& visit) {
  for (size_t subgraph = 0; subgraph < model.subgraphs.size(); ++subgraph) {
    const std::vector<TfliteTensor>& tensors = model.subgraphs[subgraph].tensors;
    for (size_t i = 0; i < tensors.size(); ++i) {
      const uint64_t bytes = model.StoredBytes(tensors[i]);
      if (bytes == 0) continue;
      const TensorSpec spec = SpecOfTfliteTensor(tensors[i]);
      if (spec.shape.Elements().value_or(0) < 2) continue;
      TensorEntry entry{.name = tensors[i].name,
                        .description = DescribeTfliteTensor(model, subgraph, i),
                        .place = SubgraphPlace(model, subgraph).Field("tensors", static_cast<int64_t>(i)),
                        .dtype = spec.dtype,
                        .shape = spec.shape,
                        .bytes = static_cast<int64_t>(bytes)};
      if (!tensors[i].sparse)
        entry.content = {.size = bytes, .file = model.file.get(), .offset = model.buffers[tensors[i].buffer].offset};
      visit(entry);
    }
  }
}

}  // namespace modellint
