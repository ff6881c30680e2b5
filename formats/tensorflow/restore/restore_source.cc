#include "formats/tensorflow/restore/restore_source.h"

#include <algorithm>
#include <deque>
#include <utility>

#include <fmt/core.h>

#include "formats/tensorflow/checkpoint/checkpoint_names.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/model_kind.h"

namespace modellint {
namespace {

bool CanBeRestored(const Model& model) {
  return model.kind() == ModelKind::kCheckpoint || !Program::AllIn(model).empty();
}

struct RestoreSources {
  explicit RestoreSources(const Model& model) {
    const Checkpoint& own = Checkpoint::Of(model);
    for (const Restore& restore : model.options().restores) {
      if (!CanBeRestored(model)) break;
      const std::string prefix = CheckpointPrefixOf(model.tree(), restore.checkpoint);
      sources.push_back({prefix == own.prefix() ? own : Read(prefix, model), &restore});
    }
    if (sources.empty()) sources.push_back({own, nullptr});
  }

  const Checkpoint& Read(const std::string& prefix, const Model& model) {
    const auto found = std::ranges::find(others, prefix, &Checkpoint::prefix);
    return found != others.end() ? *found : others.emplace_back(model.tree(), prefix, model.options().depth);
  }

  std::deque<Checkpoint> others;
  std::vector<RestoreSource> sources;
};

}  // namespace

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
  return best == nullptr ? std::string(key) : best->second + std::string(key.substr(best->first.size()));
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
