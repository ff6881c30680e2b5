#include "formats/tensorflow/non_finite.h"

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_set>
#include <utility>

#include <fmt/core.h>

#include "formats/tensorflow/checkpoint/checkpoint.h"
#include "formats/tensorflow/checkpoint/variable_names.h"
#include "formats/tensorflow/graph/constant_scan.h"
#include "formats/tensorflow/graph/input_pipeline.h"
#include "formats/tensorflow/restore/object_match.h"
#include "formats/tensorflow/restore/saver.h"
#include "formats/tensorflow/restore/variables.h"

namespace modellint {
namespace {

using KeySet = std::unordered_set<std::string_view>;

void AddTrainableKeysByName(const Program& program, KeySet& keys) {
  std::unordered_set<const Node*> trainable;
  for (const Variable& variable : Variable::AllIn(program)) {
    if (variable.node != nullptr && variable.trainable()) trainable.insert(variable.node);
  }
  if (const Saver* saver = Saver::Of(program); saver != nullptr && saver->restoring) {
    for (const RestoredTensor& tensor : TensorsRestoredBy(saver->restoring->nodes())) {
      if (trainable.erase(tensor.variable) > 0) keys.insert(tensor.key);
    }
  }
  for (const Variable& variable : Variable::AllIn(program)) {
    if (trainable.contains(variable.node)) keys.insert(variable.default_key());
  }
}

KeySet TrainableKeys(const Model& model, const Checkpoint& checkpoint) {
  KeySet keys;
  for (const Program& program : Program::AllIn(model)) {
    AddTrainableKeysByName(program, keys);
    if (!program.is_object_based() || checkpoint.object_graph() == nullptr) continue;
    const tensorflow::SavedObjectGraph& saved = program.meta_graph()->object_graph_def();
    const ObjectMatch match(saved, *checkpoint.object_graph());
    for (const int id : match.variables()) {
      const std::string* key = match.StoredKeyOf(id);
      if (key != nullptr && saved.nodes(id).variable().trainable()) keys.insert(*key);
    }
  }
  return keys;
}

void AddNonFiniteStored(const Model& model, const Checkpoint& checkpoint, std::vector<NonFiniteTensor>& all) {
  if (!checkpoint.sound() || checkpoint.all_finite()) return;
  const KeySet trainable = TrainableKeys(model, checkpoint);
  const auto variable_names = VariableNamesByKey(checkpoint);
  // Keras 3 stores each variable twice.
  std::map<std::tuple<std::string_view, uint32_t, int64_t>, size_t> first_copies;
  for (const StoredTensor& tensor : checkpoint.tensors()) {
    const ValueScan scan = checkpoint.ScanOf(tensor);
    if (scan.all_finite()) continue;
    const std::string type = fmt::format("{} {}", TypeName(tensor.dtype), tensor.shape().ToString());
    NonFiniteTensor found{InFile(checkpoint.FileOf(tensor)),
                          std::string(tensor.name),
                          fmt::format("tensor '{}' ({})", tensor.name, type),
                          tensor.shape(),
                          scan,
                          trainable.contains(tensor.name)};
    if (const auto name = variable_names.find(tensor.name); name != variable_names.end()) {
      const auto [first, is_new] =
          first_copies.emplace(std::tuple(name->second, tensor.masked_crc, tensor.size), all.size());
      if (!is_new && tensor.slices.empty()) {
        all[first->second].keys.emplace_back(tensor.name);
        all[first->second].trainable |= found.trainable;
        continue;
      }
      found.keys = {std::exchange(found.subject, std::string(name->second))};
      found.description = fmt::format("variable '{}' ({})", name->second, type);
    }
    all.push_back(std::move(found));
  }
}

void AddNonFiniteConstants(const Model& model, std::vector<NonFiniteTensor>& all) {
  const Program* program = nullptr;
  std::optional<InputPipeline> pipeline;
  for (const auto& [node, tensor, scan] : model.Derived<ConstantScan>().not_finite()) {
    if (!pipeline || program != &node->graph().program()) {
      program = &node->graph().program();
      pipeline.emplace(*program);
    }
    if (model.IsBroken(node->def()) || pipeline->IsOnlyUserOf(*node)) continue;
    const Shape shape(tensor->tensor_shape());
    const std::string where = node->graph().is_function() ? " of " + node->graph().Describe() : "";
    all.push_back(
        {node->place().Key("attr", "value"), node->QualifiedName(),
         fmt::format("constant '{}'{} ({} {})", node->name(), where, TypeName(tensor->dtype()), shape.ToString()),
         shape, scan});
  }
}

}  // namespace

std::vector<NonFiniteTensor> FindNonFiniteTensors(const Model& model) {
  std::vector<NonFiniteTensor> all;
  AddNonFiniteStored(model, Checkpoint::Of(model), all);
  AddNonFiniteConstants(model, all);
  return all;
}

}  // namespace modellint
