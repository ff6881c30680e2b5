#include "formats/tensorflow/restore/restore_source.h"

#include <algorithm>
#include <deque>
#include <utility>

#include <fmt/core.h>

#include "formats/tensorflow/checkpoint/checkpoint_names.h"
#include "formats/tensorflow/checkpoint/tensor_roles.h"
#include "formats/tensorflow/checkpoint/variable_names.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/restore/other_weights.h"
#include "formats/tensorflow/tensorflow.h"

namespace modellint {
namespace {

constexpr std::string_view kVariableValueEnding = "/.ATTRIBUTES/VARIABLE_VALUE";

bool CanBeRestored(const Model& model) { return model.source().promises.tensors || !Program::AllIn(model).empty(); }

struct RestoreSources {
  explicit RestoreSources(const Model& model) {
    const Checkpoint& own = Checkpoint::Of(model);
    for (const Restore& restore : model.options().restores) {
      if (!CanBeRestored(model)) break;
      const bool is_tensorflow = model.source().format == &kTensorFlowFormat;
      if (auto listed = ListOtherWeights(model.tree(), restore.checkpoint, model.options().depth)) {
        if (listed->stored.prefix != model.path()) {
          sources.push_back({others.emplace_back(std::move(listed->stored)), &restore, is_tensorflow,
                             &parameters.emplace_back(std::move(listed->parameters))});
        }
        continue;
      }
      const std::string prefix = CheckpointPrefixOf(model.tree(), restore.checkpoint);
      sources.push_back({prefix == own.prefix() ? own : Read(prefix, model), &restore, !is_tensorflow});
    }
    if (sources.empty()) sources.push_back({own, nullptr});
  }

  const Checkpoint& Read(const std::string& prefix, const Model& model) {
    const auto found = std::ranges::find(others, prefix, &Checkpoint::prefix);
    return found != others.end() ? *found : others.emplace_back(model.tree(), prefix, model.options().depth);
  }

  std::deque<Checkpoint> others;
  std::deque<std::vector<StoredParameter>> parameters;
  std::vector<RestoreSource> sources;
};

}  // namespace

std::string_view WithoutVariableValue(std::string_view key) {
  if (key.ends_with(kVariableValueEnding)) key.remove_suffix(kVariableValueEnding.size());
  return key;
}

bool RestoreSource::MayDiffer(std::string_view key) const {
  return warm_start != nullptr && MatchesAny(warm_start->may_differ, key);
}

// Of several prefixes that fit, the longest wins.
std::string RestoreSource::StoredKey(std::string_view key) const {
  if (warm_start == nullptr) return std::string(key);
  const std::pair<std::string, std::string>* best = nullptr;
  for (const auto& rename : warm_start->rename) {
    if (key.starts_with(rename.first) && (best == nullptr || rename.first.size() > best->first.size())) best = &rename;
  }
  std::string stored = best == nullptr ? std::string(key) : best->second + std::string(key.substr(best->first.size()));
  if (!crosses_formats || checkpoint.Find(stored) != nullptr) return stored;
  const std::string bare(WithoutVariableValue(stored));
  const std::string other = bare == stored ? bare + std::string(kVariableValueEnding) : bare;
  return checkpoint.Find(other) != nullptr ? other : stored;
}

std::vector<StoredParameter> RestoreSource::Parameters() const {
  if (listed != nullptr) return *listed;
  const CheckpointRoles roles(checkpoint);
  auto names = VariableNamesByKey(checkpoint);
  std::vector<StoredParameter> parameters;
  for (const StoredTensor& tensor : checkpoint.tensors()) {
    const bool is_variable = checkpoint.object_graph() == nullptr || tensor.name.ends_with(kVariableValueEnding);
    if (is_variable && roles.RoleOf(tensor) == TensorRole::kParameter)
      parameters.push_back({tensor.name, names[tensor.name]});
  }
  return parameters;
}

std::string RestoreSource::Describe() const {
  return warm_start == nullptr ? "the checkpoint" : fmt::format("checkpoint '{}'", checkpoint.prefix());
}

const std::vector<RestoreSource>& RestoreSource::AllIn(const Model& model) {
  return model.Derived<RestoreSources>().sources;
}

std::vector<const Checkpoint*> CheckpointsOf(const Model& model) {
  std::vector<const Checkpoint*> checkpoints = {&Checkpoint::Of(model)};
  for (const Checkpoint& other : model.Derived<RestoreSources>().others) checkpoints.push_back(&other);
  return checkpoints;
}

}  // namespace modellint
