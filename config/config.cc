#include "config/config.h"

#include <algorithm>
#include <set>

#include "base/disk.h"
#include "base/path.h"
#include "config/locks/locks.h"

namespace modellint {
namespace {

// A config may call a model by its name in reports, by its main file, or by the graph beside its checkpoint.
std::set<std::string> TiedNamesOf(const ModelSource& source) {
  return {Disk().RealPath(source.path), Disk().RealPath(source.file), Disk().RealPath(source.path + ".meta")};
}

template <typename T>
void AppendTied(const std::multimap<std::string, T, std::less<>>& tied, const ModelSource& source,
                std::vector<T>& out) {
  if (tied.empty()) return;
  for (const std::string& name : TiedNamesOf(source)) {
    const auto [first, last] = tied.equal_range(name);
    for (auto entry = first; entry != last; ++entry) out.push_back(entry->second);
  }
}

}  // namespace

void AddLocksOf(const std::shared_ptr<const Config>& config, Locks& locks) {
  const auto add = [&](const std::shared_ptr<const Config>& lock) {
    if (std::ranges::count(locks, lock) == 0) locks.push_back(lock);
  };
  std::ranges::for_each(config->locks, add);
  if (!config->locked.empty()) add(config);
}

void ApplyLayer(const RuleLayer& layer, Settings& settings) {
  for (const RuleEntry& entry : layer) {
    for (RuleSetting& setting : settings.rules) {
      if (!setting.rule->GoesBy(entry.name)) continue;
      setting.severity = entry.severity.value_or(setting.severity);
      for (const StatedOption& option : entry.options) option.LayOver(setting.options);
    }
  }
}

bool Override::Matches(const GlobTarget& model) const {
  return std::ranges::any_of(paths, [&](const Glob& glob) { return glob.Matches(model); });
}

std::vector<const Config*> Config::LockingConfigs() const {
  std::vector<const Config*> all;
  all.reserve(locks.size() + 1);
  for (const auto& lock : locks) all.push_back(lock.get());
  if (!locked.empty()) all.push_back(this);
  return all;
}

bool Config::Excludes(const GlobTarget& model) const {
  return std::ranges::any_of(exclude, [&](const Exclusion& entry) { return entry.glob.Matches(model); });
}

Settings Config::SettingsFor(const ModelSource& source, const GlobTarget& model) const {
  Settings own = settings;
  for (const Override& entry : overrides) {
    if (!entry.Matches(model)) continue;
    ApplyLayer(entry.rules, own);
    if (entry.runtime) entry.runtime->apply(own.model);
  }
  ApplyLocks(*this, &model, own);
  AppendTied(conversions, source, own.model.conversions);
  AppendTied(restores, source, own.model.restores);
  return own;
}

std::vector<const PathMention*> Config::TiesOf(const ModelSource& source) const {
  const std::set<std::string> names = TiedNamesOf(source);
  std::vector<const PathMention*> ties;
  for (const PathMention& tied : tied_files) {
    if (names.contains(Disk().RealPath(tied.path))) ties.push_back(&tied);
  }
  return ties;
}

}  // namespace modellint
