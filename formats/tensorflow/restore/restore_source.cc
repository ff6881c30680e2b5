#include "formats/tensorflow/restore/restore_source.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "base/shared_values.h"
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

// Weights that a restore names, of any format.
struct NamedWeights {
  explicit NamedWeights(OtherWeights listed)
      : checkpoint(std::move(listed.stored)), parameters(std::move(listed.parameters)) {}
  NamedWeights(const Model& model, const std::string& prefix)
      : checkpoint(model.tree(), prefix, model.options().depth) {}

  Checkpoint checkpoint;
  std::optional<std::vector<StoredParameter>> parameters;  // Only of another format.
};

// Many models may start from the same weights, which are then read once.
std::shared_ptr<const NamedWeights> ReadOncePerRun(const Model& model, std::string_view kind, const std::string& path,
                                                   const std::function<std::shared_ptr<const NamedWeights>()>& read) {
  if (model.options().shared == nullptr) return read();
  const std::string key = fmt::format("{} {} {} {}", kind, static_cast<const void*>(&model.tree()),
                                      static_cast<int>(model.options().depth), path);
  return model.options().shared->Get<NamedWeights>(key, read);
}

std::shared_ptr<const NamedWeights> WeightsOfOtherFormat(const Model& model, const std::string& path) {
  if (!model.tree().Exists(path)) return nullptr;
  return ReadOncePerRun(model, "weights", path, [&]() -> std::shared_ptr<const NamedWeights> {
    auto listed = ListOtherWeights(model.tree(), path, model.options().depth);
    return listed ? std::make_shared<const NamedWeights>(std::move(*listed)) : nullptr;
  });
}

struct RestoreSources {
  explicit RestoreSources(const Model& model) {
    const Checkpoint& own = Checkpoint::Of(model);
    for (const Restore& restore : model.options().restores) {
      if (!CanBeRestored(model)) break;
      const bool is_tensorflow = model.source().format == &kTensorFlowFormat;
      if (const auto listed = WeightsOfOtherFormat(model, restore.checkpoint)) {
        if (listed->checkpoint.prefix() == model.path() || !listed->parameters) continue;
        sources.push_back({others.emplace_back(listed)->checkpoint, &restore, is_tensorflow, &*listed->parameters});
        continue;
      }
      const std::string prefix = CheckpointPrefixOf(model.tree(), restore.checkpoint);
      sources.push_back({prefix == own.prefix() ? own : Read(prefix, model), &restore, !is_tensorflow});
    }
    if (sources.empty()) sources.push_back({own, nullptr});
  }

  const Checkpoint& Read(const std::string& prefix, const Model& model) {
    const auto found =
        std::ranges::find_if(others, [&](const auto& one) { return one->checkpoint.prefix() == prefix; });
    if (found != others.end()) return (*found)->checkpoint;
    const auto read = [&] { return std::make_shared<const NamedWeights>(model, prefix); };
    return others.emplace_back(ReadOncePerRun(model, "checkpoint", prefix, read))->checkpoint;
  }

  std::vector<std::shared_ptr<const NamedWeights>> others;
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
  for (const auto& other : model.Derived<RestoreSources>().others) checkpoints.push_back(&other->checkpoint);
  return checkpoints;
}

}  // namespace modellint
