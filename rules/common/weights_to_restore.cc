#include "rules/common/weights_to_restore.h"

#include <algorithm>
#include <map>
#include <string>

#include <fmt/core.h>

#include "base/text.h"
#include "base/wildcard.h"
#include "formats/keras/keras.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/tensorflow.h"

namespace modellint {
namespace {

// No loader insists on these: an optimizer starts afresh.
bool IsTrainingState(std::string_view key) {
  return key.starts_with("optimizer/") || key.starts_with("optimizer_weights/") || key.starts_with("metrics/");
}

void NameByPaths(const std::map<std::string_view, std::string>& paths, std::vector<TensorEntry>& tensors) {
  std::erase_if(tensors, [&](const TensorEntry& tensor) { return !paths.contains(tensor.name); });
  for (TensorEntry& tensor : tensors) {
    const std::string& path = paths.at(tensor.name);
    if (path.empty()) continue;
    tensor.name = path + tensor.name.substr(WithoutVariableValue(tensor.name).size());
    tensor.description = fmt::format("variable '{}'", path);
  }
}

}  // namespace

WeightSource::WeightSource(const RestoreSource& source) : RestoreSource(source), paths(source.checkpoint) {
  if (!crosses_formats) return;
  for (const auto& [key, variable] : Parameters()) {
    if (!variable.empty() && !keys_by_variable.emplace(variable, key).second) keys_by_variable[variable] = {};
  }
}

WeightsToRestore::WeightsToRestore(const Model& model) {
  if (model.options().restores.empty() || !model.source().promises.tensors || !Program::AllIn(model).empty() ||
      !model.WhyIncomplete().empty())
    return;
  for (const RestoreSource& source : RestoreSource::AllIn(model)) {
    if (source.checkpoint.sound() && source.checkpoint.prefix() != model.path()) sources.emplace_back(source);
  }
  model.ForEachTensor(TensorChoice::kWeights, [&](const TensorEntry& tensor) {
    if (!tensor.is_bookkeeping) tensors.push_back(tensor);
  });
  if (const Checkpoint& own = Checkpoint::Of(model); own.object_graph() != nullptr) {
    NameByPaths(ObjectPaths(own).OfModelVariables(), tensors);
  } else {
    std::erase_if(tensors, [](const TensorEntry& tensor) { return IsTrainingState(tensor.name); });
  }
}

bool MayBePairedByOrder(const Model& model, const std::vector<TensorEntry>& tensors, const Checkpoint& stored) {
  const auto is_new = [](const auto& tensor) { return Contains(tensor.name, "/vars/"); };
  if (model.source().format != &kKerasFormat || !MatchesWildcards("*.h5 *.hdf5 *.keras", stored.prefix())) return false;
  if (std::ranges::any_of(tensors, is_new) && std::ranges::any_of(stored.tensors(), is_new)) return false;
  std::map<std::vector<int64_t>, int64_t> spare;
  for (const StoredTensor& tensor : stored.tensors()) ++spare[tensor.shape().dims()];
  return std::ranges::all_of(tensors, [&](const TensorEntry& tensor) { return spare[tensor.shape.dims()]-- > 0; });
}

bool MayDiffer(const TensorEntry& tensor, const RestoreSource& source) {
  return source.MayDiffer(tensor.name) || source.MayDiffer(WithoutVariableValue(tensor.name)) ||
         (!tensor.variable.empty() && source.MayDiffer(tensor.variable));
}

const StoredTensor* StoredFor(const TensorEntry& tensor, const WeightSource& source) {
  const std::string key = source.StoredKey(tensor.name);
  const StoredTensor* stored = source.paths.Find(WithoutVariableValue(key));
  if (stored == nullptr) stored = source.checkpoint.Find(key);
  // TensorFlow's own restore never looks at a variable's name.
  const bool may_go_by_name = source.crosses_formats || !tensor.name.ends_with("/VARIABLE_VALUE");
  if (stored != nullptr || !may_go_by_name) return stored;
  const std::string name = tensor.variable.empty() ? key : source.StoredKey(tensor.variable);
  if (const StoredTensor* named = source.checkpoint.Find(name)) return named;
  const auto found = source.keys_by_variable.find(name);
  return found == source.keys_by_variable.end() || found->second.empty() ? nullptr
                                                                         : source.checkpoint.Find(found->second);
}

bool CastsOnRestore(const Model& model) { return model.source().format != &kTensorFlowFormat; }

}  // namespace modellint
