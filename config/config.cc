#include "config/config.h"

#include <algorithm>
#include <set>

#include "base/disk.h"
#include "base/path.h"

namespace modellint {
namespace {

bool AnyGlobMatches(const std::vector<Glob>& globs, const GlobTarget& model) {
  return std::ranges::any_of(globs, [&](const Glob& glob) { return glob.Matches(model); });
}

template <typename T>
void AppendTied(const std::multimap<std::string, T, std::less<>>& tied, const ModelSource& source,
                std::vector<T>& out) {
  if (tied.empty()) return;
  // A config may call a model by its name in reports, by its main file, or by the graph beside its checkpoint.
  const std::set<std::string> names = {Disk().RealPath(source.path), Disk().RealPath(source.file),
                                       Disk().RealPath(source.path + ".meta")};
  for (const std::string& name : names) {
    const auto [first, last] = tied.equal_range(name);
    for (auto entry = first; entry != last; ++entry) out.push_back(entry->second);
  }
}

}  // namespace

void ApplyLayer(const RuleLayer& layer, Settings& settings) {
  for (const RuleEntry& entry : layer) {
    for (RuleSetting& setting : settings.rules) {
      if (!setting.rule->GoesBy(entry.name)) continue;
      setting.severity = entry.severity.value_or(setting.severity);
      setting.options.Merge(entry.options);
    }
  }
}

bool Override::Matches(const GlobTarget& model) const { return AnyGlobMatches(paths, model); }

bool Config::Excludes(const GlobTarget& model) const { return AnyGlobMatches(exclude, model); }

Settings Config::SettingsFor(const ModelSource& source, const GlobTarget& model) const {
  Settings own = settings;
  for (const Override& entry : overrides) {
    if (!entry.Matches(model)) continue;
    ApplyLayer(entry.rules, own);
    own.model.runtime = entry.runtime.value_or(own.model.runtime);
  }
  AppendTied(conversions, source, own.model.conversions);
  AppendTied(restores, source, own.model.restores);
  return own;
}

}  // namespace modellint
