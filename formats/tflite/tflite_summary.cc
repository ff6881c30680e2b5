#include "formats/tflite/tflite_summary.h"

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "formats/tflite/runtimes/device_needs.h"
#include "formats/tflite/runtimes/op_releases.h"
#include "formats/tflite/runtimes/operator_view.h"

namespace modellint {
namespace {

Place SubgraphPlace(const TfliteModel& model, size_t subgraph) {
  return InFile(model.path).Field("subgraphs", static_cast<int64_t>(subgraph));
}

TensorSpec SpecOfTfliteTensor(const TfliteTensor& tensor) {
  return {.dtype = TfliteDataType(tensor.type), .shape = Shape(tensor.declared_shape())};
}

// `order` has the subgraph's own inputs or outputs.
PortList TflitePorts(const TfliteModel& model, size_t subgraph, const std::vector<TfliteLabel>& labels,
                     const std::vector<int32_t>& order, Place place) {
  // Apps reach only the first subgraph by position. A tensor that is listed twice has two.
  std::multimap<int64_t, int64_t> positions;
  for (size_t i = 0; subgraph == 0 && i < order.size(); ++i) positions.emplace(order[i], i);
  PortList list{.place = std::move(place)};
  for (const TfliteLabel& label : labels) {
    const DeclaredTensor tensor{&model, subgraph, label.index};
    PortSpec& port = list.ports.emplace_back(PortSpec{.key = label.name,
                                                      .spec = SpecOfTfliteTensor(tensor.def()),
                                                      .tensors = {tensor->name},
                                                      .dtype_place = tensor.place().Field("type"),
                                                      .shape_place = tensor.place().Field("shape")});
    if (const auto found = positions.lower_bound(label.index);
        found != positions.end() && found->first == label.index) {
      port.position = positions.extract(found).mapped();
    }
    if (tensor->scales.size() == 1 && tensor->zero_points.size() == 1) {
      port.quantization = PortQuantization{tensor->scales.front(), tensor->zero_points.front()};
    }
  }
  return list;
}

SignatureSpec SummarizeTfliteSignature(const TfliteModel& model, const TfliteSignature& signature, const Place& place) {
  const TfliteSubgraph& subgraph = model.subgraphs.at(signature.subgraph);
  return {
      .name = signature.key,
      .inputs = TflitePorts(model, signature.subgraph, signature.inputs, subgraph.inputs, place.Field("inputs")),
      .outputs = TflitePorts(model, signature.subgraph, signature.outputs, subgraph.outputs, place.Field("outputs"))};
}

// What a file without signatures offers: the inputs and outputs of its first subgraph. One that has no name of its own
// goes by its position.
TfliteSignature ImplicitTfliteSignature(const TfliteSubgraph& subgraph) {
  const auto labels_of = [&](const std::vector<int32_t>& indexes) {
    std::vector<TfliteLabel> labels;
    std::set<std::string_view> taken = {""};
    for (size_t i = 0; i < indexes.size(); ++i) {
      if (indexes[i] < 0) continue;
      const std::string& name = subgraph.tensors.at(indexes[i]).name;
      labels.push_back({taken.insert(name).second ? name : fmt::format("#{}", i), static_cast<uint32_t>(indexes[i])});
    }
    return labels;
  };
  return {"", 0, labels_of(subgraph.inputs), labels_of(subgraph.outputs)};
}

std::vector<OpUse> TfliteOpUses(const TfliteModel& model) {
  std::map<std::string, OpUse> by_name;
  std::vector<OpUse*> by_opcode(model.opcodes.size());
  for (const DeclaredOperator& op : DeclaredOperator::AllOf(model)) {
    OpUse*& use = by_opcode[op.def().opcode];
    if (use == nullptr) {
      use = &by_name[op.opcode().Name()];
      use->versions.push_back(op.opcode().version);
    }
    if (use->count++ > 0) continue;
    use->first_user = op.Number();
    use->first = op.place();
  }
  std::vector<OpUse> uses;
  for (auto& [name, use] : by_name) {
    const std::set<int32_t> versions(use.versions.begin(), use.versions.end());
    use.versions.assign(versions.begin(), versions.end());
    uses.emplace_back(std::move(use)).op = name;
  }
  return uses;
}

// By the operators' versions, unless the metadata asks for more.
OpAge TfliteOpAge(const TfliteModel& model) {
  std::string_view oldest;
  std::set<std::string> limiting;
  std::set<std::string> unknown;
  for (const TfliteOpcode& code : model.opcodes) {
    const std::string_view release = FirstReleaseWith(code);
    if (release.empty()) {
      if (!code.is_custom()) unknown.insert(code.Name());
      continue;
    }
    if (oldest.empty() || !RuntimeReaches(oldest, release)) {
      oldest = release;
      limiting.clear();
    }
    if (release == oldest) limiting.insert(code.Name());
  }
  OpAge age{.oldest_release = std::string(oldest), .unknown_ops = {unknown.begin(), unknown.end()}};
  if (RuntimeReaches(oldest, model.min_runtime_version)) age.limiting_ops.assign(limiting.begin(), limiting.end());
  if (!model.min_runtime_version.empty() && RuntimeReaches(model.min_runtime_version, oldest)) {
    age.oldest_release = model.min_runtime_version;
  }
  return age;
}

TensorCoding CodingOfTfliteTensor(const TfliteTensor& tensor) {
  const DataType dtype = TfliteDataType(tensor.type);
  TensorCoding coding{.is_sparse = tensor.sparse};
  if (dtype == tensorflow::DT_INT4 || dtype == tensorflow::DT_UINT4) coding.packed_bits = 4;
  if (dtype == tensorflow::DT_INT2) coding.packed_bits = 2;
  if (tensor.scales.empty() || tensor.zero_points.empty() || CanBeNonFinite(dtype)) return coding;
  Quantization quantization;
  for (size_t i = 0; i < tensor.scales.size(); ++i) {
    const auto zero_point = static_cast<double>(tensor.zero_points[i % tensor.zero_points.size()]);
    quantization.scales.push_back(tensor.scales[i]);
    quantization.offsets.push_back(-zero_point * tensor.scales[i]);
  }
  const size_t inner = std::min(static_cast<size_t>(tensor.quantized_dimension) + 1, tensor.shape.size());
  quantization.stride = std::max<int64_t>(1, ElementCount(std::span(tensor.shape).subspan(inner)).value_or(1));
  coding.quantization = std::make_shared<Quantization>(std::move(quantization));
  return coding;
}

}  // namespace

GraphSummary SummarizeTflite(const TfliteModel& model) {
  GraphSummary graph{.place = InFile(model.path).Field("subgraphs"),
                     .terms = {.node = "operator", .function = "further subgraph", .release = "runtime"},
                     .signatures_place = InFile(model.path).Field("signature_defs"),
                     .is_positional = true,
                     .functions = std::ssize(model.subgraphs) - 1,
                     .ops = TfliteOpUses(model),
                     .age = TfliteOpAge(model),
                     .device = DeviceNeedsOf(model)};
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
  const bool is_compressed = model.IsCompressed();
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
      entry.content = {.size = bytes, .file = model.file.get(), .offset = model.buffers[tensors[i].buffer].offset};
      entry.coding = CodingOfTfliteTensor(tensors[i]);
      entry.role = entry.coding.quantization ? TensorRole::kParameter : RoleOfConstant(spec.dtype);
      if (is_compressed) entry.coding.open = []() -> Result<File> { return Fail("it may be compressed for Micro"); };
      visit(entry);
    }
  }
}

}  // namespace modellint
