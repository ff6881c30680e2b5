#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "config/config.h"

// What the files that lock rules leave of a config. A lock is the Config of such a file. Where `model` is null, the
// answer is that for a model which no override matches.
namespace modellint {

// A severity or an option that some file gives a rule.
struct Statement {
  const StatedAt* origin = nullptr;
  std::optional<Severity> severity{};
  const StatedOption* option = nullptr;
  const Override* from_override = nullptr;
};

// Those that make up the rule's setting: none is replaced by a later one.
std::vector<Statement> StatementsOn(const Config& config, const Rule& rule, const GlobTarget* model);

// The locks of other files on a rule that they have on.
struct RuleHold {
  std::string_view rule_id;
  // The uppermost of them. Only their waivers and baselines can hide a finding, and each must.
  std::vector<const Config*> keepers{};
  Severity fail_on = Severity::kOff;  // The strictest of theirs.
  bool strict = false;
  bool excluded = true;  // Each of them excludes the model.
};

std::vector<RuleHold> HoldsOn(const Config& config, const GlobTarget* model);

// Gives the locked rules their settings.
void ApplyLocks(const Config& config, const GlobTarget* model, Settings& settings);

// Fails on an attempt to weaken a locked rule. Without a model, on those that are one for any model.
Status RefuseWeakening(const Config& config, const GlobTarget* model);

// Whether this file of the config, or of one of its locks, is the lock's, or one that the lock extends or is bound by.
bool IsPartOfLock(const Config& config, const std::string& file, const Config& lock);

// Whether the lock is on the rule, or on a rule of the family.
bool LocksAnyOf(const Config& lock, std::string_view name);
// Whether it is on a rule that the override sets.
bool LocksAnyOf(const Config& lock, const Override& entry);

// The ids of the locked rules that run on the model even if the config excludes it.
std::vector<std::string> RulesDespiteExclusion(const Config& config, const GlobTarget& model);

// "RULE is locked at FILE:LINE, so WHAT"
std::string LockedSo(const Config& lock, std::string_view rule_id, std::string_view what);
// The same, after the place in a file of the config.
Error Attempt(const Config& config, const StatedAt& origin, const Config& lock, std::string_view rule_id,
              std::string_view what);

}  // namespace modellint
