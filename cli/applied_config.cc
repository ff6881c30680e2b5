#include "cli/applied_config.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "config/keys.h"
#include "config/locks/locked_target.h"
#include "config/locks/locks.h"
#include "formats/tensorflow/graph/op_registry.h"

namespace modellint {
namespace {

std::string SourceOf(const StatedAt* origin) {
  if (origin == nullptr) return "default";
  return origin->preset.empty() ? origin->FileAndLine()
                                : fmt::format("{} (preset {})", origin->FileAndLine(), origin->preset);
}

template <typename Entry>
std::string SourceOfEntry(const Entry& entry) {
  return StatedAt{entry.file, entry.at}.FileAndLine();
}

ReportJson YamlAsJson(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::kScalar) return node.text;
  ReportJson json = node.kind == YamlNode::Kind::kList ? ReportJson::array() : ReportJson::object();
  for (const YamlNode& item : node.items) json.push_back(YamlAsJson(item));
  for (const YamlEntry& entry : node.entries) json[entry.key.text] = YamlAsJson(entry.value);
  return json;
}

ReportJson GlobsAsJson(const std::vector<Glob>& globs) {
  ReportJson texts = ReportJson::array();
  for (const Glob& glob : globs) texts.push_back(glob.text());
  return texts;
}

ReportJson Sourced(ReportJson value, std::string source) {
  return {{"value", std::move(value)}, {"source", std::move(source)}};
}

ReportJson FailOnAsJson(const Config& config) {
  const Severity level = config.settings.fail_on;
  return Sourced(level == Severity::kOff ? "never" : SeverityName(level),
                 SourceOf(config.fail_on_origin ? &*config.fail_on_origin : nullptr));
}

class ConfigDescriber {
 public:
  ConfigDescriber(const Config& config, const GlobTarget& location, bool is_model)
      : config_(config), location_(location), is_model_(is_model) {}

  ReportJson Locks() const {
    ReportJson locks = ReportJson::array();
    for (const Config* lock : config_.LockingConfigs()) {
      ReportJson rules = ReportJson::array();
      for (const auto& entry : lock->locked) rules.push_back(entry.first);
      locks.push_back({{"file", lock->file()},
                       {"rules", rules},
                       {"fail_on", FailOnAsJson(*lock)},
                       {"baseline", BaselineOf(*lock)}});
    }
    return locks;
  }

  static ReportJson BaselineOf(const Config& config) {
    return config.baseline ? Sourced(config.baseline->path, SourceOfEntry(*config.baseline)) : ReportJson();
  }

  ReportJson Target() const {
    const std::vector<const TargetValue*> values = TargetValuesFor(config_, location_);
    ReportJson target = ReportJson::array();
    const auto add = [&](std::string_view key, std::string_view value, const StatedAt* origin) {
      target.push_back({{"name", key}, {"value", value}, {"source", SourceOf(origin)}});
    };
    for (const std::string_view key : TargetKeys()) {
      const size_t before = target.size();
      for (const TargetValue* value : values) {
        if (value->key == key) add(key, value->text, &value->origin);
      }
      if (target.size() > before) continue;
      if (key == "tensorflow") add(key, OpRegistry::Newest().release(), nullptr);
      if (key == "devices") add(key, "CPU", nullptr);
      if (key == "runtime") add(key, RuntimeNames().front(), nullptr);
    }
    return target;
  }

  ReportJson Rules(Settings settings) const {
    std::ranges::sort(settings.rules, {}, [](const RuleSetting& setting) { return setting.rule->id; });
    ReportJson rules = ReportJson::array();
    for (const RuleSetting& setting : settings.rules) rules.push_back(DescribeRule(setting));
    return rules;
  }

  ReportJson Overrides() const {
    ReportJson overrides = ReportJson::array();
    const auto binds = [](const Config& lock, const Override& entry) { return LocksAnyOf(lock, entry); };
    for (const Override* entry : EntriesInPlay(&ConfigFile::overrides, binds)) {
      overrides.push_back({{"paths", GlobsAsJson(entry->paths)},
                           {"matches", entry->Matches(location_)},
                           {"source", SourceOfEntry(*entry)}});
    }
    return overrides;
  }

  ReportJson Waivers() const {
    const std::string today = Today();
    ReportJson waivers = ReportJson::array();
    const auto binds = [](const Config& lock, const Waiver& waiver) { return LocksAnyOf(lock, waiver.rule); };
    for (const Waiver* waiver : EntriesInPlay(&ConfigFile::waivers, binds)) {
      if (is_model_ && !waiver->CoversModel(location_)) continue;
      waivers.push_back({{"rule", waiver->rule},
                         {"paths", GlobsAsJson(waiver->paths)},
                         {"subject", waiver->subject ? ReportJson(waiver->subject->text()) : ReportJson()},
                         {"reason", waiver->reason},
                         {"owner", TextOrNull(waiver->owner)},
                         {"until", TextOrNull(waiver->until)},
                         {"expired", waiver->IsExpired(today)},
                         {"source", SourceOfEntry(*waiver)}});
    }
    return waivers;
  }

  ReportJson Exclusion() const {
    const auto* exclusion = config_.ExclusionOf(location_);
    if (exclusion == nullptr) return nullptr;
    ReportJson json = Sourced(exclusion->glob.text(), SourceOf(&exclusion->origin));
    json["still_checked"] = RulesDespiteExclusion(config_, location_);
    return json;
  }

 private:
  // The config's, and those of its locks that are about a locked rule.
  template <typename Entry, typename Filter>
  std::vector<const Entry*> EntriesInPlay(std::vector<Entry> ConfigFile::*list, const Filter& binds) const {
    std::vector<const Entry*> entries;
    std::set<std::string> known_files(config_.files.begin(), config_.files.end());
    for (const auto& lock : config_.locks) {
      for (const Entry* entry : lock->All(list)) {
        if (!known_files.contains(entry->file) && binds(*lock, *entry)) entries.push_back(entry);
      }
      known_files.insert(lock->files.begin(), lock->files.end());
    }
    for (const Entry* entry : config_.All(list)) entries.push_back(entry);
    return entries;
  }

  ReportJson DescribeRule(const RuleSetting& setting) const {
    const Rule& rule = *setting.rule;
    const auto definition = config_.definitions.find(rule.id);
    const StatedAt* origin = definition == config_.definitions.end() ? nullptr : &definition->second.origin;
    ReportJson options = ReportJson::array();
    for (const Statement& statement : StatementsOn(config_, rule, &location_)) {
      if (statement.option == nullptr) {
        origin = statement.origin;
        continue;
      }
      options.push_back({{"name", statement.option->name},
                         {"value", YamlAsJson(statement.option->written)},
                         {"source", SourceOf(statement.origin)}});
    }
    ReportJson locked_by = ReportJson::array();
    for (const Config* lock : config_.LockingConfigs()) {
      if (const auto entry = lock->locked.find(rule.id); entry != lock->locked.end())
        locked_by.push_back(SourceOf(&entry->second));
    }
    return {{"id", rule.id},
            {"severity", SeverityName(setting.severity)},
            {"source", SourceOf(origin)},
            {"options", options},
            {"locked_by", locked_by}};
  }

  const Config& config_;
  const GlobTarget& location_;
  bool is_model_;
};

}  // namespace

ReportJson AppliedConfig(const Config& config, const ModelSource& source, const GlobTarget& location, bool is_model) {
  const ConfigDescriber describer(config, location, is_model);
  ReportJson versions = ReportJson::array();
  for (const auto& [version, origin] : config.required_versions)
    versions.push_back(Sourced(version, SourceOf(&origin)));
  ReportJson ties = ReportJson::array();
  for (const PathMention* tie : config.TiesOf(source)) {
    ties.push_back({{"name", tie->key == "graph" ? "restores" : "conversions"},
                    {"value", tie->written},
                    {"source", SourceOfEntry(*tie)}});
  }
  return {{"version", 1},
          {"path", source.path},
          {"config", config.files.empty() ? ReportJson() : ReportJson(config.file())},
          {"files", config.files},
          {"required_version", versions},
          {"excluded", describer.Exclusion()},
          {"fail_on", FailOnAsJson(config)},
          {"baseline", ConfigDescriber::BaselineOf(config)},
          {"ties", ties},
          {"locks", describer.Locks()},
          {"target", describer.Target()},
          {"rules", describer.Rules(config.SettingsFor(source, location))},
          {"overrides", describer.Overrides()},
          {"waivers", describer.Waivers()}};
}

}  // namespace modellint
