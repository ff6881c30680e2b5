#include "formats/converter/extra_info.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <set>
#include <string_view>
#include <unordered_map>
#include <utility>

#include <fmt/core.h>
#include <re2/re2.h>

#include "base/limits.h"
#include "base/pattern.h"
#include "formats/converter/listed_array.h"

namespace modellint {
namespace {

// `compiled` gets the pattern, with the converter's own options, unlike those of a Pattern.
std::string PatternDefect(const std::string& pattern, PatternBudget& budget, std::shared_ptr<const RE2>& compiled) {
  if (pattern.size() > kMaxPatternBytes)
    return fmt::format("has a name_regexp above the limit of {} bytes", kMaxPatternBytes);
  compiled = std::make_shared<const RE2>(pattern, RE2::Quiet);
  if (const Status within = budget.Charge(*compiled); !within)
    return fmt::format("has a name_regexp that costs too much: {}", within.error().message);
  return compiled->ok() ? "" : fmt::format("has a name_regexp that RE2 refuses ({})", compiled->error());
}

std::string RangeDefect(const tflite::ArraysExtraInfo::Entry& entry) {
  if (entry.has_min() != entry.has_max()) return entry.has_min() ? "has a min but no max" : "has a max but no min";
  if (!std::isfinite(entry.min()) || !std::isfinite(entry.max())) {
    return fmt::format("has the range {} to {}, which is not finite", entry.min(), entry.max());
  }
  if (entry.min() > entry.max()) return fmt::format("has the min {} above its max {}", entry.min(), entry.max());
  return "";
}

// `node` for port 0, and `node:port` for the others. Of an op that we do not know, the ports that are read.
template <typename Visit>
void ForEachGraphArray(const Graph& graph, Visit visit) {
  int64_t ports_left = int64_t{1} << 20U;  // An attr can claim billions.
  for (const Node& node : graph.nodes()) {
    const Ports& ports = node.output_ports();
    if (!ports.known() || ports.size() > 0) visit(node.name());
    for (int64_t port = 1; port < ports.size() && ports_left > 0; ++port, --ports_left) {
      visit(fmt::format("{}:{}", node.name(), port));
    }
    for (const Source& input : node.inputs()) {
      if (input.resolved() && input.port > 0 && !input.node->output_ports().known()) {
        visit(fmt::format("{}:{}", input.node->name(), input.port));
      }
    }
  }
}

}  // namespace

ExtraEntries::ExtraEntries(const tflite::ArraysExtraInfo& info) : info_(info) {
  PatternBudget budget;
  std::vector<std::string> texts;
  for (int i = 0; i < info.entries_size(); ++i) {
    const tflite::ArraysExtraInfo::Entry& entry = info.entries(i);
    const bool has_pattern = !entry.name_regexp().empty();
    const bool is_passed_over = has_pattern && budget.is_spent();
    std::shared_ptr<const RE2> compiled;
    std::string defect = has_pattern && !is_passed_over ? PatternDefect(entry.name_regexp(), budget, compiled) : "";
    if (!has_pattern && entry.name().empty())
      defect = "has neither a name nor a name_regexp, so it applies to no array";
    defects_.push_back(defect.empty() ? RangeDefect(entry) : defect);
    valid_.push_back(defects_.back().empty() && !is_passed_over);
    if (!valid_.back() || !has_pattern) continue;
    patterns_.emplace_back(i, std::move(compiled));
    texts.push_back(entry.name_regexp());
  }
  index_ = PatternIndex(std::move(texts));
}

size_t ExtraEntries::MatchPatterns(const std::string& array, std::vector<int>& entries) const {
  const std::vector<int> candidates = index_.Candidates(array);
  for (const int candidate : candidates) {
    const auto& [entry, pattern] = patterns_[static_cast<size_t>(candidate)];
    if (RE2::FullMatch(array, *pattern)) entries.push_back(entry);
  }
  return candidates.size();
}

ExtraInfoReach::ExtraInfoReach(const ExtraEntries& extra, const Graph* graph)
    : groups_of_(static_cast<size_t>(extra.info().entries_size())) {
  const tflite::ArraysExtraInfo& info = extra.info();
  std::unordered_map<std::string_view, std::vector<int>> named;
  for (int i = 0; i < info.entries_size(); ++i) {
    if (extra.IsValid(i) && !info.entries(i).name().empty())
      named[WithoutPortZero(info.entries(i).name())].push_back(i);
  }

  std::set<std::vector<int>> seen;
  const auto visit = [&](const std::string& array) {
    if (!is_complete()) return;
    const auto by_name = named.find(array);
    std::vector<int> entries = by_name != named.end() ? by_name->second : std::vector<int>();
    trials_left_ += PatternIndex::kFew - static_cast<int64_t>(extra.MatchPatterns(array, entries));
    std::ranges::sort(entries);
    entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
    if (entries.empty() || !seen.insert(entries).second) return;
    for (const int entry : entries) groups_of_[static_cast<size_t>(entry)].push_back(groups_.size());
    groups_.push_back({array, std::move(entries)});
  };
  if (graph != nullptr && !info.entries().empty()) ForEachGraphArray(*graph, visit);
  for (int i = 0; i < info.entries_size(); ++i) {
    const std::string name(WithoutPortZero(info.entries(i).name()));
    const auto found = named.find(name);
    if (found == named.end() || found->second.front() != i) continue;
    if (graph == nullptr || (!name.starts_with('^') && graph->Resolve(name).resolved())) visit(name);
  }
}

bool ExtraInfoReach::IsNarrower(int entry, int other) const {
  const std::vector<size_t>& own = groups_of_[static_cast<size_t>(entry)];
  const std::vector<size_t>& wider = groups_of_[static_cast<size_t>(other)];
  return own.size() < wider.size() &&
         std::ranges::all_of(own, [&](size_t group) { return std::ranges::binary_search(wider, group); });
}

}  // namespace modellint
