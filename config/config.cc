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
void AppendTied(const Config& config, std::multimap<std::string, T, std::less<>> ConfigFile::*list,
                const ModelSource& source, std::vector<T>& out) {
  if (std::ranges::all_of(config.stated, [&](const auto& file) { return (*file.*list).empty(); })) return;
  for (const std::string& name : TiedNamesOf(source)) {
    for (const auto& file : config.stated) {
      const auto [first, last] = (*file.*list).equal_range(name);
      for (auto entry = first; entry != last; ++entry) out.push_back(entry->second);
    }
  }
}

template <typename Entry, typename PatternOf>
PatternIndex IndexOf(const std::vector<Entry>& entries, const PatternOf& pattern_of) {
  std::vector<std::string> patterns;
  patterns.reserve(entries.size());
  for (const Entry& entry : entries) patterns.push_back(pattern_of(entry));
  return PatternIndex(std::move(patterns));
}

// The entries of one list of all files that pass `test`, in order. `text_of` gives what the index is asked.
template <typename Entry, typename TextOf, typename Test>
std::vector<const Entry*> EntriesThatPass(const Config& config, std::vector<Entry> ConfigFile::*list,
                                          PatternIndex ConfigFile::*index, const TextOf& text_of, const Test& test) {
  std::vector<const Entry*> passed;
  for (const auto& file : config.stated) {
    if ((*file.*list).empty()) continue;
    for (const int position : (*file.*index).Candidates(text_of())) {
      const Entry& entry = (*file.*list)[static_cast<size_t>(position)];
      if (test(entry)) passed.push_back(&entry);
    }
  }
  return passed;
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

void ConfigFile::Index() {
  exclude_index = IndexOf(exclude, [](const Exclusion& entry) { return entry.glob.IndexPattern(); });
  override_index = IndexOf(overrides, [](const Override& entry) { return IndexPatternOf(entry.paths); });
  waiver_index = IndexOf(waivers, [](const Waiver& waiver) { return waiver.IndexPattern(); });
  for (const Override& entry : overrides) {
    for (const RuleEntry& rule : entry.rules) overridden_names.insert(rule.name);
  }
  std::set<std::string_view> waived;
  for (size_t i = 0; i < waivers.size(); ++i) {
    if (waived.insert(waivers[i].rule).second) first_waivers.push_back(i);
  }
}

const ConfigFile* Config::Stated(std::string_view file) const {
  const auto found = std::ranges::find_if(stated, [&](const auto& one) { return one->path == file; });
  return found != stated.end() ? found->get() : nullptr;
}

const Exclusion* Config::ExclusionOf(const GlobTarget& model) const {
  const std::vector<const Exclusion*> matching = EntriesThatPass(
      *this, &ConfigFile::exclude, &ConfigFile::exclude_index, [&] { return model.IndexedText(); },
      [&](const Exclusion& entry) { return entry.glob.Matches(model); });
  return matching.empty() ? nullptr : matching.front();
}

bool Config::HasExclusions() const {
  return std::ranges::any_of(stated, [](const auto& one) { return !one->exclude.empty(); });
}

bool Config::ExcludesAllIn(const GlobTarget& folder) const {
  return !EntriesThatPass(
              *this, &ConfigFile::exclude, &ConfigFile::exclude_index, [&] { return folder.IndexedText(); },
              [&](const Exclusion& entry) { return entry.glob.MatchesAllIn(folder); })
              .empty();
}

std::vector<const Override*> Config::OverridesFor(const GlobTarget& model) const {
  return EntriesThatPass(
      *this, &ConfigFile::overrides, &ConfigFile::override_index, [&] { return model.IndexedText(); },
      [&](const Override& entry) { return entry.Matches(model); });
}

std::vector<const Waiver*> Config::WaiversFor(const GlobTarget& model, const Diagnostic& diagnostic) const {
  return EntriesThatPass(
      *this, &ConfigFile::waivers, &ConfigFile::waiver_index, [&] { return Waiver::IndexedText(model, diagnostic); },
      [&](const Waiver& waiver) { return waiver.Covers(diagnostic) && waiver.CoversModel(model); });
}

Settings Config::SettingsFor(const ModelSource& source, const GlobTarget& model) const {
  Settings own = settings;
  for (const Override* entry : OverridesFor(model)) {
    ApplyLayer(entry->rules, own);
    if (entry->runtime) entry->runtime->apply(own.model);
  }
  ApplyLocks(*this, &model, own);
  AppendTied(*this, &ConfigFile::conversions, source, own.model.conversions);
  AppendTied(*this, &ConfigFile::restores, source, own.model.restores);
  return own;
}

std::vector<const PathMention*> Config::TiesOf(const ModelSource& source) const {
  const std::set<std::string> names = TiedNamesOf(source);
  std::vector<const PathMention*> ties;
  for (const PathMention* tied : All(&ConfigFile::tied_files)) {
    if (names.contains(Disk().RealPath(tied->path))) ties.push_back(tied);
  }
  return ties;
}

}  // namespace modellint
