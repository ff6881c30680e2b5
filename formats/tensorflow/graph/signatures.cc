#include "formats/tensorflow/graph/signatures.h"

#include <algorithm>
#include <set>
#include <utility>

namespace modellint {

std::set<std::pair<const Node*, int64_t>> Signature::Fed() const {
  std::set<std::pair<const Node*, int64_t>> fed;
  for (const auto& input : def.inputs()) {
    for (const std::string_view tensor : TensorNamesOf(input.value())) {
      const Source source = program.top().Resolve(tensor);
      if (source.node != nullptr) fed.emplace(source.node, source.port);
    }
  }
  return fed;
}

Reach Signature::Served(bool enter_functions, const std::function<bool(const Node&)>& is_left_out) const {
  const auto fed = Fed();
  const auto is_cut = [&](const Source& source) {
    if (is_left_out && source.node != nullptr && is_left_out(*source.node)) return true;
    // Feeding a placeholder also stands in for control edges that leave it.
    const bool from_placeholder =
        source.control && source.node != nullptr && source.node->op().starts_with("Placeholder");
    return fed.contains({source.node, from_placeholder ? 0 : source.port});
  };
  std::vector<const Node*> roots;
  for (const auto& output : def.outputs()) {
    for (const std::string_view tensor : TensorNamesOf(output.value())) {
      const Source source = program.top().Resolve(tensor);
      if (!is_cut(source)) roots.push_back(source.node);
    }
  }
  return {program, roots, {.enter_functions = enter_functions, .is_cut = is_cut}};
}

std::vector<Signature> Signature::AllIn(const Program& program) {
  std::vector<Signature> signatures;
  if (program.meta_graph() == nullptr) return signatures;
  for (const auto& entry : program.meta_graph()->signature_def()) {
    if (entry.key() == kInitSignature || entry.key() == kTrainSignature) continue;
    signatures.push_back({program, entry.key(), entry.value()});
  }
  return signatures;
}

std::vector<Signature> Signature::AllIn(const Model& model) {
  std::vector<Signature> signatures;
  for (const Program& program : Program::AllIn(model)) {
    for (const Signature& signature : AllIn(program)) signatures.push_back(signature);
  }
  return signatures;
}

std::vector<std::string_view> TensorNamesOf(const tensorflow::TensorInfo& info) {
  if (info.has_coo_sparse()) {
    const auto& sparse = info.coo_sparse();
    return {sparse.indices_tensor_name(), sparse.values_tensor_name(), sparse.dense_shape_tensor_name()};
  }
  if (!info.has_composite_tensor()) return {info.name()};
  std::vector<std::string_view> names;
  for (const auto& component : info.composite_tensor().components()) {
    for (const std::string_view name : TensorNamesOf(component)) names.push_back(name);
  }
  return names;
}

const Node* InitOpOf(const Program& program) {
  const tensorflow::MetaGraphDef* meta_graph = program.meta_graph();
  if (meta_graph == nullptr) return nullptr;
  if (const auto* signature = Lookup(meta_graph->signature_def(), kInitSignature)) {
    const auto* output = Lookup(signature->outputs(), kInitSignature);
    return output != nullptr ? program.top().Find(NodeNameOf(output->name())) : nullptr;
  }
  for (const std::string_view key : {"saved_model_main_op", "legacy_init_op"}) {
    if (const auto* collection = Lookup(meta_graph->collection_def(), key)) {
      const auto& names = collection->node_list().value();
      return names.empty() ? nullptr : program.top().Find(NodeNameOf(names.Get(0)));
    }
  }
  return nullptr;
}

std::vector<std::string_view> TagsOf(const tensorflow::MetaGraphDef& meta_graph) {
  const auto& given = meta_graph.meta_info_def().tags();
  const std::set<std::string_view> tags(given.begin(), given.end());
  return {tags.begin(), tags.end()};
}

bool HasTag(const tensorflow::MetaGraphDef& meta_graph, std::string_view tag) {
  const auto& tags = meta_graph.meta_info_def().tags();
  return std::find(tags.begin(), tags.end(), tag) != tags.end();
}

}  // namespace modellint
