#include "config/locks/locked_target.h"

#include <algorithm>
#include <string_view>

#include "base/text.h"
#include "config/locks/locks.h"
#include "config/locks/strictness.h"

namespace modellint {
namespace {

using TargetValues = std::vector<const TargetValue*>;

// The rules and families that report less under another value of the key.
std::string_view ReadersOfTargetKey(std::string_view key) {
  if (key == "extra-ops") {
    return "op/unregistered op/needs-addon op/no-kernel function/undefined serving/unlinked-op tflite/custom-op "
           "tflite/micro-op tflite/runtime-version tfjs/unknown-op opencv/no-layer";
  }
  if (key == "custom-objects") return "keras/custom-object tfjs/unknown-class";
  if (key == "tensorflow") return "op graph/version graph/xla-version tflite/runtime-version";
  if (key == "devices") return "op/no-kernel graph/xla-platform serving/gpu-only-op serving/unlinked-op";
  if (key == "keras") return "keras object/old-optimizer";
  return key == "runtime" ? "tflite opencv" : "";
}

// A rule through which the lock holds the key; empty if there is none.
std::string_view RuleThatHolds(std::string_view key, const Config& lock, const std::vector<RuleHold>& holds) {
  const std::vector<std::string_view> readers = Split(ReadersOfTargetKey(key), ' ');
  for (const RuleHold& hold : holds) {
    const auto reads = [&](std::string_view name) { return Rule{.id = hold.rule_id}.GoesBy(name); };
    if (lock.locked.contains(hold.rule_id) && std::ranges::any_of(readers, reads)) return hold.rule_id;
  }
  return "";
}

bool IsLooserTarget(const TargetValue& value, const TargetValues& held) {
  if (value.adds_up()) {
    return std::ranges::none_of(
        held, [&](const TargetValue* one) { return one->key == value.key && one->text == value.text; });
  }
  const auto same_key = std::ranges::find(held, value.key, &TargetValue::key);
  if (same_key == held.end()) return false;
  ModelOptions wanted;
  ModelOptions before;
  value.apply(wanted);
  (*same_key)->apply(before);
  return IsLaterRelease(wanted.tensorflow, before.tensorflow) || IsLaterRelease(wanted.keras, before.keras) ||
         wanted.runtime != before.runtime || (wanted.has_accelerator && !before.has_accelerator);
}

void LayTargetValue(const TargetValue& value, TargetValues& values) {
  std::erase_if(values, [&](const TargetValue* earlier) {
    return earlier->key == value.key && (!value.adds_up() || earlier->text == value.text);
  });
  values.push_back(&value);
}

TargetValues WrittenTarget(const Config& config, const GlobTarget& model) {
  TargetValues values;
  for (const TargetValue& value : config.target) LayTargetValue(value, values);
  for (const Override* entry : config.OverridesFor(model)) {
    if (entry->runtime) LayTargetValue(*entry->runtime, values);
  }
  return values;
}

// Lays the locks over `values`, and gives the first attempt on one.
Status HoldTarget(const Config& config, const GlobTarget& model, TargetValues& values) {
  const TargetValues written = values;
  Status kept;
  for (const auto& lock : config.locks) {
    TargetValues held = WrittenTarget(*lock, model);
    if (held.empty() && written.empty()) continue;
    const std::vector<RuleHold> holds = HoldsOn(config, &model);
    std::erase_if(held, [&](const TargetValue* value) { return RuleThatHolds(value->key, *lock, holds).empty(); });
    for (const TargetValue* value : held) {
      const auto own = std::ranges::find(values, value->key, &TargetValue::key);
      if (value->adds_up() || own == values.end() || IsLooserTarget(**own, held)) LayTargetValue(*value, values);
    }
    for (const TargetValue* value : written) {
      const std::string_view rule_id = RuleThatHolds(value->key, *lock, holds);
      if (!kept || rule_id.empty() || IsPartOfLock(config, value->origin.file, *lock)) continue;
      if (!IsLooserTarget(*value, held)) continue;
      kept = Attempt(config, value->origin, *lock, rule_id,
                     fmt::format("it cannot be loosened by `target.{}: {}`", value->key, value->text));
    }
  }
  return kept;
}

}  // namespace

std::vector<const TargetValue*> TargetValuesFor(const Config& config, const GlobTarget& model) {
  TargetValues values = WrittenTarget(config, model);
  static_cast<void>(HoldTarget(config, model, values));
  return values;
}

Status RefuseWeakerTarget(const Config& config, const GlobTarget& model) {
  TargetValues values = WrittenTarget(config, model);
  return HoldTarget(config, model, values);
}

}  // namespace modellint
