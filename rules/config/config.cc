#include "rules/config/config.h"

#include <fmt/core.h>

#include "base/text.h"
#include "engine/rule.h"

namespace modellint {
namespace {

constexpr std::string_view kExpiredWaiverId = "config/expired-waiver";
constexpr std::string_view kUnusedWaiverId = "config/unused-waiver";
constexpr std::string_view kUnusedOverrideId = "config/unused-override";
constexpr std::string_view kUnreadConfigId = "config/unread-file";
constexpr std::string_view kMissingTiedFileId = "config/missing-file";

constexpr Rule kConfigRules[] = {
    {
        .id = kExpiredWaiverId,
        .severity = Severity::kWarning,
        .summary = "A waiver's last day has passed.",
        .details = "The waiver's `until` is before today in UTC. It no longer hides anything, so the findings that it "
                   "covered are reported again.",
        .help = "fix what was waived and remove the waiver, or give it a later date",
    },
    {
        .id = kUnusedWaiverId,
        .severity = Severity::kWarning,
        .summary = "A waiver hides nothing.",
        .details =
            "The waiver's rule ran, and none of its findings matched the waiver's `path` and `subject`. Left in "
            "place, the waiver would hide the fault if it came back. This is reported only when the run covered the "
            "whole folder of the file that holds the waiver: never for a few named files or under `--no-weights`, and "
            "for shards only by `merge`.",
        .help = "remove the waiver, or correct its `path` or `subject`",
    },
    {
        .id = kUnusedOverrideId,
        .severity = Severity::kWarning,
        .summary = "An override matches no model.",
        .details = "None of its `paths` matches a model of the config, so the rules that it sets are not applied "
                   "anywhere. This is reported only when the run covered the whole folder of the file that holds the "
                   "override: never for a few named files, and for shards only by `merge`. In a file that is only "
                   "extended, globs that start with `**/` need not match.",
        .help =
            "a glob starts at the config's folder and matches a model's whole path, as in 'mobile/**' or '**/*.tflite'",
    },
    {
        .id = kUnreadConfigId,
        .severity = Severity::kWarning,
        .summary = "A folder has a config under `.yaml` and another under `.yml`.",
        .details = "The one under `.yaml` applies, and nothing in the other does unless it is extended.",
        .help = "move its settings into this file, and remove it",
    },
    {
        .id = kMissingTiedFileId,
        .severity = Severity::kWarning,
        .summary = "An entry of `conversions` or `restores` is for a file that does not exist.",
        .details =
            "The `flags` of a conversion, or the `graph` of a restore, is the model on which the entry's findings "
            "are reported. Without that file the entry checks nothing.",
        .help = "correct the path, which is relative to the config file, or remove the entry",
    },
};

// "weights/inf in 'ocr/**' on 'mask.*'"
std::string ScopeOfWaiver(const Waiver& waiver) {
  std::string scope = waiver.rule;
  for (const Glob& glob : waiver.paths) {
    scope += fmt::format("{} '{}'", &glob == waiver.paths.data() ? " in" : ",", glob.text());
  }
  if (waiver.subject) scope += fmt::format(" on '{}'", waiver.subject->text());
  return scope;
}

std::string OwnerOfWaiver(const Waiver& waiver) {
  return waiver.owner.empty() ? "" : fmt::format("; its owner is {}", waiver.owner);
}

Place PlaceOfWaiver(const Waiver& waiver) { return InFile(waiver.file, waiver.at.line, waiver.at.column); }

}  // namespace

ConfigFinding ExpiredWaiver(const Waiver& waiver) {
  const std::string scope = ScopeOfWaiver(waiver);
  return {kExpiredWaiverId,
          {PlaceOfWaiver(waiver), scope,
           fmt::format("the waiver for {} ran out on {}; its reason was '{}'{}", scope, waiver.until, waiver.reason,
                       OwnerOfWaiver(waiver))}};
}

ConfigFinding UnusedWaiver(const Waiver& waiver) {
  const std::string scope = ScopeOfWaiver(waiver);
  return {
      kUnusedWaiverId,
      {PlaceOfWaiver(waiver), scope, fmt::format("the waiver for {} hides nothing{}", scope, OwnerOfWaiver(waiver))}};
}

ConfigFinding UnusedOverride(const std::string& config, ConfigPosition at, const std::vector<Glob>& paths) {
  std::vector<std::string_view> texts;
  texts.reserve(paths.size());
  for (const Glob& glob : paths) texts.emplace_back(glob.text());
  return {kUnusedOverrideId,
          {InFile(config, at.line, at.column), std::string(texts.front()),
           fmt::format("the override for {} matches no model", QuotedList(texts))}};
}

ConfigFinding UnreadConfig(const std::string& config, std::string_view other) {
  return {
      kUnreadConfigId,
      {InFile(config, 1, 1), std::string(other), fmt::format("'{}' lies beside this config, and is not read", other)}};
}

ConfigFinding MissingTiedFile(const std::string& config, ConfigPosition at, std::string_view key,
                              std::string_view written) {
  return {kMissingTiedFileId,
          {InFile(config, at.line, at.column), std::string(written),
           fmt::format("'{}' names '{}', which does not exist, so this entry checks nothing", key, written)}};
}

RuleTable ConfigRules() { return kConfigRules; }

}  // namespace modellint
