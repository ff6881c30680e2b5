#include "config/locks/locks.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <tuple>
#include <utility>

#include "base/unicode.h"
#include "config/locks/locked_target.h"
#include "config/locks/strictness.h"

namespace modellint {
namespace {

using Statements = std::vector<Statement>;

void AddStatements(const RuleLayer& layer, const Rule& rule, const Override* from, Statements& out) {
  for (const RuleEntry& entry : layer) {
    if (!rule.GoesBy(entry.name)) continue;
    if (entry.severity) out.push_back({.origin = &entry.origin, .severity = entry.severity, .from_override = from});
    for (const StatedOption& option : entry.options)
      out.push_back({.origin = &option.origin, .option = &option, .from_override = from});
  }
}

// With `by_override`, a statement is replaced only by one of the same override, or of none.
Statements WithoutReplaced(const Statements& all, bool by_override) {
  std::set<std::tuple<const Override*, std::string_view, std::string_view>> seen;
  Statements standing;
  for (size_t i = all.size(); i-- > 0;) {
    const StatedOption* option = all[i].option;
    const auto [name, part] = option != nullptr
                                  ? std::pair<std::string_view, std::string_view>(option->name, option->part)
                                  : std::pair<std::string_view, std::string_view>();
    const bool is_last = seen.emplace(by_override ? all[i].from_override : nullptr, name, part).second;
    if (is_last || (option != nullptr && option->adds_up())) standing.push_back(all[i]);
  }
  std::ranges::reverse(standing);
  return standing;
}

bool HasOverrideOn(const Config& config, const Rule& rule) {
  return std::ranges::any_of(config.stated, [&](const auto& file) {
    return file->overridden_names.contains(rule.id) || file->overridden_names.contains(rule.family());
  });
}

// As the config's own files have them, whatever is locked. `overrides_of` gives those that count.
template <typename OverridesOf>
Statements WrittenStatements(const Config& config, const Rule& rule, const OverridesOf& overrides_of) {
  Statements all;
  AddStatements(config.rule_entries, rule, nullptr, all);
  if (HasOverrideOn(config, rule)) {
    for (const Override* entry : overrides_of()) AddStatements(entry->rules, rule, entry, all);
  }
  return WithoutReplaced(all, /*by_override=*/true);
}

RuleSetting SettingFrom(const Rule& rule, const Statements& statements) {
  RuleSetting setting{.rule = &rule, .severity = rule.DefaultSeverity()};
  for (const Statement& statement : statements) {
    setting.severity = statement.severity.value_or(setting.severity);
    if (statement.option != nullptr) statement.option->LayOver(setting.options);
  }
  return setting;
}

// Those on the rule, without the ones that bind another of them: that one's setting holds theirs.
std::vector<const Config*> NearestLocks(const Config& config, std::string_view rule_id) {
  std::vector<const Config*> nearest;
  std::set<const Config*> covered;
  for (size_t i = config.locks.size(); i-- > 0;) {
    const Config* lock = config.locks[i].get();
    if (!lock->locked.contains(rule_id) || covered.contains(lock)) continue;
    nearest.insert(nearest.begin(), lock);
    for (const auto& outer : lock->locks) covered.insert(outer.get());
  }
  return nearest;
}

// What one lock demands of a rule for a model.
struct LockFloor {
  const Config* lock;
  Statements statements;
  RuleSetting setting;

  bool IsWeakenedBy(const Statement& statement) const {
    if (setting.severity == Severity::kOff) return false;
    return statement.severity ? *statement.severity < setting.severity : Loosens(*statement.option, setting);
  }
};

Statements ResolveStatements(const Config& config, const Rule& rule, const GlobTarget* model);

LockFloor FloorOf(const Config& lock, std::string_view rule_id, const GlobTarget* model) {
  const Rule& rule = *lock.settings.Find(rule_id)->rule;
  Statements statements = ResolveStatements(lock, rule, model);
  RuleSetting setting = SettingFrom(rule, statements);
  return {&lock, std::move(statements), std::move(setting)};
}

// For a locked rule the config is read as if it extended its locks, less all that would weaken one.
Statements ResolveStatements(const Config& config, const Rule& rule, const GlobTarget* model) {
  Statements own = WrittenStatements(
      config, rule, [&] { return model != nullptr ? config.OverridesFor(*model) : std::vector<const Override*>(); });
  std::vector<LockFloor> floors;
  for (const Config* lock : NearestLocks(config, rule.id)) floors.push_back(FloorOf(*lock, rule.id, model));
  Statements all;
  const auto add = [&](const Statement& statement, const LockFloor* from) {
    const auto objects = [&](const LockFloor& floor) { return &floor != from && floor.IsWeakenedBy(statement); };
    if (std::ranges::none_of(floors, objects)) all.push_back(statement);
  };
  for (const LockFloor& floor : floors) {
    std::erase_if(own, [&](const Statement& one) { return IsPartOfLock(config, one.origin->file, *floor.lock); });
    for (const Statement& statement : floor.statements) add(statement, &floor);
  }
  for (const Statement& statement : own) add(statement, nullptr);
  std::ranges::stable_sort(all, {}, [](const Statement& statement) { return statement.from_override != nullptr; });
  return all;
}

bool VariesByModel(const Config& lock, const Rule& rule) {
  return HasOverrideOn(lock, rule) || std::ranges::any_of(lock.locks, [&](const auto& outer) {
           return outer->locked.contains(rule.id) && HasOverrideOn(*outer, rule);
         });
}

Error WeakeningError(const Config& config, const Statement& statement, const LockFloor& floor) {
  const std::string what = statement.severity
                               ? fmt::format("it cannot be lowered from {} to {}", SeverityName(floor.setting.severity),
                                             SeverityName(*statement.severity))
                               : fmt::format("it cannot be loosened by `{}: {}`", statement.option->name,
                                             FlowText(statement.option->written));
  return Attempt(config, *statement.origin, *floor.lock, floor.setting.rule->id, what);
}

Status RefuseWeakerSetting(const Config& config, const Config& lock, const Rule& rule, const GlobTarget* model) {
  if (model == nullptr && VariesByModel(lock, rule)) return {};
  const LockFloor floor = FloorOf(lock, rule.id, model);
  const auto counts = [&] {
    return model != nullptr ? config.OverridesFor(*model) : config.All(&ConfigFile::overrides);
  };
  for (const Statement& statement : WrittenStatements(config, rule, counts)) {
    // A preset is chosen for the other rules that it sets.
    if (!statement.origin->preset.empty() || !floor.IsWeakenedBy(statement)) continue;
    if (IsPartOfLock(config, statement.origin->file, lock)) continue;
    // To repeat the lock's `rules` is no attempt where an override of the lock's asks for more.
    if (statement.from_override == nullptr && !FloorOf(lock, rule.id, nullptr).IsWeakenedBy(statement)) continue;
    return WeakeningError(config, statement, floor);
  }
  // Of two severities or limits the stricter holds, but two lists have no stricter one.
  for (const Config* other : NearestLocks(config, rule.id)) {
    if (other == &lock) continue;
    for (const Statement& statement : FloorOf(*other, rule.id, model).statements) {
      if (statement.option != nullptr && statement.option->adds_up() && floor.IsWeakenedBy(statement))
        return WeakeningError(config, statement, floor);
    }
  }
  return {};
}

Status RefuseWaivers(const Config& config, const ConfigFile& file, const Config& lock) {
  if (IsPartOfLock(config, file.path, lock)) return {};
  for (const size_t position : file.first_waivers) {
    const Waiver& waiver = file.waivers[position];
    for (const auto& entry : lock.locked) {
      const RuleSetting& setting = *lock.settings.Find(entry.first);
      if (!setting.rule->GoesBy(waiver.rule)) continue;
      if (setting.severity == Severity::kOff && !VariesByModel(lock, *setting.rule)) continue;
      const std::string hint = waiver.rule == entry.first ? "" : "; name the other rules of its family one by one";
      return Attempt(config, {waiver.file, waiver.at}, lock, entry.first, "only that file can waive it" + hint);
    }
  }
  return {};
}

Severity StricterFailOn(Severity a, Severity b) {
  return a == Severity::kOff || b == Severity::kOff ? std::max(a, b) : std::min(a, b);
}

}  // namespace

std::vector<Statement> StatementsOn(const Config& config, const Rule& rule, const GlobTarget* model) {
  return WithoutReplaced(ResolveStatements(config, rule, model), /*by_override=*/false);
}

std::vector<RuleHold> HoldsOn(const Config& config, const GlobTarget* model) {
  std::vector<RuleHold> holds;
  for (const auto& lock : config.locks) {
    const bool excludes = model != nullptr && lock->Excludes(*model);
    for (const auto& entry : lock->locked) {
      if (FloorOf(*lock, entry.first, model).setting.severity == Severity::kOff) continue;
      auto hold = std::ranges::find(holds, entry.first, &RuleHold::rule_id);
      if (hold == holds.end()) hold = holds.insert(hold, {.rule_id = entry.first});
      const auto is_keeper = [&](const auto& outer) { return std::ranges::count(hold->keepers, outer.get()) > 0; };
      if (std::ranges::none_of(lock->locks, is_keeper)) hold->keepers.push_back(lock.get());
      hold->fail_on = StricterFailOn(hold->fail_on, lock->settings.fail_on);
      hold->strict = hold->strict || lock->settings.strict;
      hold->excluded = hold->excluded && excludes;
    }
  }
  return holds;
}

void ApplyLocks(const Config& config, const GlobTarget* model, Settings& settings) {
  if (config.locks.empty()) return;
  const std::vector<RuleHold> holds = HoldsOn(config, model);
  for (RuleSetting& setting : settings.rules) {
    const Rule& rule = *setting.rule;
    if (NearestLocks(config, rule.id).empty()) continue;
    setting = SettingFrom(rule, ResolveStatements(config, rule, model));
    const auto hold = std::ranges::find(holds, rule.id, &RuleHold::rule_id);
    setting.is_locked = hold != holds.end();
    setting.strict = setting.is_locked && hold->strict;
  }
  if (model == nullptr) return;
  ModelOptions& options = settings.model;
  options.extra_ops.clear();
  options.custom_objects.clear();
  options.model_roots.clear();
  for (const TargetValue* value : TargetValuesFor(config, *model)) value->apply(options);
}

Status RefuseWeakening(const Config& config, const GlobTarget* model) {
  if (config.locks.empty()) return {};
  for (const RuleSetting& setting : config.settings.rules) {
    for (const Config* lock : NearestLocks(config, setting.rule->id)) {
      if (Status kept = RefuseWeakerSetting(config, *lock, *setting.rule, model); !kept) return kept;
    }
  }
  if (model != nullptr) return RefuseWeakerTarget(config, *model);
  for (const auto& lock : config.locks) {
    for (const auto& file : config.stated) {
      if (Status kept = RefuseWaivers(config, *file, *lock); !kept) return kept;
    }
  }
  return {};
}

bool IsPartOfLock(const Config& config, const std::string& file, const Config& lock) {
  const auto place = std::ranges::find(config.files, file);
  const auto has_it = [&](const Config& one) {
    if (place == config.files.end()) return std::ranges::count(one.files, file) > 0;
    return std::ranges::count(one.real_files, config.real_files[place - config.files.begin()]) > 0;
  };
  return has_it(lock) || std::ranges::any_of(lock.locks, [&](const auto& outer) { return has_it(*outer); });
}

bool LocksAnyOf(const Config& lock, std::string_view name) {
  return std::ranges::any_of(lock.locked, [&](const auto& entry) { return Rule{.id = entry.first}.GoesBy(name); });
}

bool LocksAnyOf(const Config& lock, const Override& entry) {
  return std::ranges::any_of(entry.rules, [&](const RuleEntry& rule) { return LocksAnyOf(lock, rule.name); });
}

std::vector<std::string> RulesDespiteExclusion(const Config& config, const GlobTarget& model) {
  std::vector<std::string> ids;
  for (const RuleHold& hold : HoldsOn(config, &model)) {
    if (!hold.excluded) ids.emplace_back(hold.rule_id);
  }
  return ids;
}

std::string LockedSo(const Config& lock, std::string_view rule_id, std::string_view what) {
  return fmt::format("{} is locked at {}, so {}", rule_id, lock.locked.find(rule_id)->second.FileAndLine(),
                     Escape(what));
}

Error Attempt(const Config& config, const StatedAt& origin, const Config& lock, std::string_view rule_id,
              std::string_view what) {
  const std::string via = origin.file == config.file() ? "" : fmt::format(" (in the config {})", config.file());
  return Fail("{}:{}: {}{}", origin.FileAndLine(), origin.at.column, LockedSo(lock, rule_id, what), via);
}

}  // namespace modellint
