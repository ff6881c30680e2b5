#include "config/locks/locked_definitions.h"

#include <algorithm>
#include <memory>
#include <string>

#include "config/locks/locks.h"

namespace modellint {
namespace {

// The order of a map's keys does not count.
bool IsSameYaml(const YamlNode& a, const YamlNode& b) {
  const auto is_in_b = [&](const YamlEntry& entry) {
    return std::ranges::any_of(b.entries, [&](const YamlEntry& other) {
      return entry.key.text == other.key.text && IsSameYaml(entry.value, other.value);
    });
  };
  return a.kind == b.kind && a.text == b.text && std::ranges::equal(a.items, b.items, IsSameYaml) &&
         a.entries.size() == b.entries.size() && std::ranges::all_of(a.entries, is_in_b);
}

YamlNode DemandsOf(YamlNode definition) {
  std::erase_if(definition.entries, [](const YamlEntry& entry) {
    const std::string& key = entry.key.text;
    return key == "severity" || key == "summary" || key == "message" || key == "help";
  });
  return definition;
}

auto FindCustomRule(const Config& config, std::string_view id) {
  return std::ranges::find(config.custom_rules, id, [](const auto& rule) { return rule->id; });
}

}  // namespace

Status TakeLockedDefinitions(Config& config) {
  for (const auto& lock : config.locks) {
    for (const auto& [id, locked] : lock->definitions) {
      if (!lock->locked.contains(id)) continue;
      const std::shared_ptr<const Rule>& rule = *FindCustomRule(*lock, id);
      const auto rival = FindCustomRule(config, id);
      if (const auto own = config.definitions.find(id);
          own != config.definitions.end() && !IsPartOfLock(config, own->second.origin.file, *lock)) {
        const bool is_same = IsSameYaml(DemandsOf(own->second.written), DemandsOf(locked.written));
        if (is_same && (*rival)->DefaultSeverity() >= rule->DefaultSeverity()) continue;
        return Attempt(config, own->second.origin, *lock, id, "it cannot be defined in another way");
      }
      if (rival != config.custom_rules.end()) config.custom_rules.erase(rival);
      config.custom_rules.push_back(rule);
      config.definitions.insert_or_assign(id, locked);
    }
  }
  return {};
}

}  // namespace modellint
