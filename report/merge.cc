#include "report/merge.h"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <map>
#include <set>
#include <string_view>
#include <tuple>
#include <vector>

namespace modellint {
namespace {

// A report may hold the same diagnostic several times. Keeps as many as the report with the most has.
std::vector<Diagnostic> UnionOfDiagnostics(std::span<const SavedReport> reports) {
  using Identity = std::tuple<std::string_view, std::string_view, std::string_view, Severity, std::string_view, int>;
  std::map<Identity, int> kept;
  std::vector<Diagnostic> all;
  for (const SavedReport& report : reports) {
    std::map<Identity, int> seen;
    for (const Diagnostic& one : report.result.diagnostics) {
      const Identity identity = {one.fingerprint, one.model, one.rule, one.severity, one.message, one.line};
      if (++seen[identity] <= kept[identity]) continue;
      ++kept[identity];
      all.push_back(one);
    }
  }
  return all;
}

// The waivers and overrides that no shard used. None unless every shard has had its say.
std::vector<const ShardedEntry*> UnusedByAll(std::span<const SavedReport> reports) {
  const auto has_entries = [](const SavedReport& report) { return report.result.sharded_entries.has_value(); };
  if (!RequireEveryShard(reports) || !std::ranges::all_of(reports, has_entries)) return {};
  std::map<std::tuple<std::string_view, int, int>, const ShardedEntry*> by_place;
  for (const SavedReport& report : reports) {
    for (const ShardedEntry& entry : *report.result.sharded_entries) {
      const ShardedEntry*& known = by_place[{entry.diagnostic.path, entry.diagnostic.line, entry.diagnostic.column}];
      if (known == nullptr || entry.used) known = &entry;
    }
  }
  std::vector<const ShardedEntry*> unused;
  for (const auto& [place, entry] : by_place) {
    if (!entry->used) unused.push_back(entry);
  }
  return unused;
}

int ClampedCount(int64_t count) { return static_cast<int>(std::clamp<int64_t>(count, 0, INT_MAX)); }

}  // namespace

Status RequireEveryShard(std::span<const SavedReport> reports) {
  std::map<int, std::set<int>> numbers_by_count;
  for (const SavedReport& report : reports) numbers_by_count[report.shard.count].insert(report.shard.number);
  for (const auto& [count, numbers] : numbers_by_count) {
    const int missing = count - static_cast<int>(numbers.size());
    if (missing == 0) continue;
    Shard first = {1, count};
    while (numbers.contains(first.number)) ++first.number;
    if (missing == 1) return Fail("the report of shard {} is missing", first.Text());
    return Fail("the reports of shard {} and {} more are missing", first.Text(), missing - 1);
  }
  return {};
}

RunResult MergeReports(std::span<const SavedReport> reports) {
  RunResult merged;
  std::map<std::string_view, const CheckedModel*> models;
  std::map<std::string_view, const RuleText*> rules;
  int64_t skipped = 0;
  int64_t excluded = 0;
  int64_t suppressed = 0;
  std::set<Unchecked> unchecked;
  for (const SavedReport& report : reports) {
    const RunResult& result = report.result;
    for (const CheckedModel& model : result.models) {
      const auto [known, is_new] = models.emplace(model.path, &model);
      if (!is_new) suppressed -= model.suppressed;
      if (model.values && !known->second->values) known->second = &model;
    }
    for (const RuleText& rule : result.rules) rules.emplace(rule.id, &rule);
    unchecked.insert(result.unchecked.begin(), result.unchecked.end());
    skipped += result.skipped;
    excluded += result.excluded;
    suppressed += result.suppressed;
    merged.failed = merged.failed || result.failed;
  }
  merged.diagnostics = UnionOfDiagnostics(reports);
  for (const ShardedEntry* entry : UnusedByAll(reports)) {
    merged.diagnostics.push_back(entry->diagnostic);
    rules.emplace(entry->rule.id, &entry->rule);
    merged.failed = merged.failed || entry->fails;
  }
  std::ranges::stable_sort(merged.diagnostics, {}, &Diagnostic::model);
  for (const auto& entry : models) merged.models.push_back(*entry.second);
  for (const auto& entry : rules) merged.rules.push_back(*entry.second);
  merged.unchecked = {unchecked.begin(), unchecked.end()};
  merged.skipped = ClampedCount(skipped);
  merged.excluded = ClampedCount(excluded);
  merged.suppressed = ClampedCount(suppressed);
  return merged;
}

}  // namespace modellint
