#include "formats/tensorflow/summarize_graph.h"

#include <map>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "formats/tensorflow/graph/releases.h"
#include "formats/tensorflow/graph/signatures.h"

namespace modellint {
namespace {

TensorSpec SpecOf(const tensorflow::TensorInfo& info) {
  TensorSpec spec{.dtype = BaseType(info.dtype())};
  if (info.has_tensor_shape()) spec.shape = Shape(info.tensor_shape());
  if (info.has_coo_sparse()) spec.encoding = TensorSpec::Encoding::kSparse;
  if (info.has_composite_tensor()) spec.encoding = TensorSpec::Encoding::kComposite;
  for (const auto& component : info.composite_tensor().components()) spec.components.push_back(SpecOf(component));
  return spec;
}

template <typename Entries>
PortList SummarizePorts(const Entries& entries, Place place) {
  PortList list{.place = std::move(place)};
  for (const auto& entry : entries) {
    const std::vector<std::string_view> names = TensorNamesOf(entry.value());
    list.ports.push_back({.key = entry.key(),
                          .spec = SpecOf(entry.value()),
                          .tensors = {names.begin(), names.end()},
                          .dtype_place = At(entry.value()).Field("dtype"),
                          .shape_place = At(entry.value()).Field("tensor_shape")});
  }
  return list;
}

SignatureSpec SummarizeSignature(const Signature& signature) {
  const tensorflow::SignatureDef& def = signature.def;
  SignatureSpec spec{signature.name, def.method_name(), SummarizePorts(def.inputs(), At(def).Field("inputs")),
                     SummarizePorts(def.outputs(), At(def).Field("outputs"))};
  std::unordered_set<std::string_view> defaults;
  for (const auto& entry : def.defaults()) defaults.insert(entry.key());
  for (PortSpec& input : spec.inputs.ports) input.has_default = defaults.contains(input.key);
  return spec;
}

// Calls of the model's own functions are no ops.
std::vector<OpUse> OpUsesOf(const Program& program) {
  std::map<std::string_view, std::pair<const Node*, int64_t>> counts;
  for (const Graph& graph : program.graphs()) {
    for (const Node& node : graph.nodes()) ++counts.try_emplace(node.op(), &node, 0).first->second.second;
  }
  const OpRegistry& registry = TargetOps(program.model());
  std::vector<OpUse> uses;
  for (const auto& [op, counted] : counts) {
    const auto [first, count] = counted;
    const bool is_function = first->callee() != nullptr;
    if (is_function && !registry.Has(op)) continue;
    uses.push_back({std::string(op), count, first->Describe(), first->place().Field("op"), is_function});
  }
  return uses;
}

OpAge AgeOf(const std::vector<OpUse>& uses) {
  OpAge age;
  std::vector<std::string> known;
  for (const OpUse& use : uses) {
    if (!use.is_also_function) (FirstReleaseWith(use.op) != nullptr ? known : age.unknown_ops).push_back(use.op);
  }
  std::vector<std::string> lacking_before;
  for (const OpRegistry& release : OpRegistry::All()) {
    std::vector<std::string> lacking = known;
    std::erase_if(lacking, [&](const std::string& op) { return release.Has(op); });
    if (lacking.empty()) {
      age.oldest_release = release.release();
      age.may_be_older = lacking_before.empty();
      age.limiting_ops = std::move(lacking_before);
      break;
    }
    lacking_before = std::move(lacking);
  }
  return age;
}

}  // namespace

GraphSummary SummarizeProgram(const Program& program) {
  GraphSummary graph{.place = program.is_bare() ? At(program.document().root()) : At(*program.graph_def()),
                     .nodes = static_cast<int64_t>(program.node_count()),
                     .nodes_in_functions = static_cast<int64_t>(program.node_count() - program.top().nodes().size()),
                     .functions = std::ssize(program.graphs()) - 1,
                     .ops = OpUsesOf(program)};
  graph.age = AgeOf(graph.ops);
  if (const tensorflow::MetaGraphDef* meta_graph = program.meta_graph()) {
    for (const std::string_view tag : TagsOf(*meta_graph)) graph.tags.emplace_back(tag);
    graph.written_by = meta_graph->meta_info_def().tensorflow_version();
    graph.signatures_place = At(*meta_graph).Field("signature_def");
  }
  for (const Signature& signature : Signature::AllIn(program))
    graph.signatures.push_back(SummarizeSignature(signature));
  for (const Node& node : program.top().nodes()) {
    if (!graph.signatures.empty() || node.op() != "Placeholder") continue;
    graph.placeholders.push_back(
        {node.name(), {.dtype = node.TypeAttr("dtype"), .shape = node.ShapeAttr("shape")}, {node.name() + ":0"}});
  }
  return graph;
}

}  // namespace modellint
