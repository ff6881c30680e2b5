#include "formats/converter/extra_info.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <deque>
#include <set>
#include <string_view>
#include <unordered_map>
#include <utility>

#include <fmt/core.h>
#include <re2/re2.h>
#include <re2/set.h>

#include "base/limits.h"
#include "formats/converter/listed_array.h"

namespace modellint {
namespace {

// The converter's own options, unlike those of a Pattern.
RE2::Options ConverterPatternOptions() {
  RE2::Options options;
  options.set_log_errors(false);
  return options;
}

class EntryPatterns {
 public:
  void Add(int entry, const std::string& pattern) {
    if (set_.Add(pattern, nullptr) < 0) return;
    entries_.push_back(entry);
    texts_.push_back(&pattern);
  }
  void Compile() { usable_ = !entries_.empty() && set_.Compile(); }

  // Appends the entries whose pattern matches.
  void Match(const std::string& name, std::vector<int>& entries) {
    std::vector<int> matched;
    RE2::Set::ErrorInfo error{};
    if (usable_) usable_ = set_.Match(name, &matched, &error) || error.kind == RE2::Set::kNoError;
    if (!usable_) matched = MatchOneByOne(name);
    for (const int pattern : matched) entries.push_back(entries_[static_cast<size_t>(pattern)]);
  }

 private:
  // For patterns that together exceed RE2's memory budget.
  std::vector<int> MatchOneByOne(const std::string& name) {
    while (singles_.size() < texts_.size()) singles_.emplace_back(*texts_[singles_.size()], ConverterPatternOptions());
    std::vector<int> matched;
    for (size_t i = 0; i < singles_.size(); ++i) {
      if (RE2::FullMatch(name, singles_[i])) matched.push_back(static_cast<int>(i));
    }
    return matched;
  }

  RE2::Set set_{ConverterPatternOptions(), RE2::ANCHOR_BOTH};
  bool usable_ = false;
  std::vector<int> entries_;
  std::vector<const std::string*> texts_;
  std::deque<RE2> singles_;
};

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

std::string ExtraInfoDefect(const tflite::ArraysExtraInfo::Entry& entry) {
  const std::string& pattern = entry.name_regexp();
  if (entry.name().empty() && pattern.empty()) return "has neither a name nor a name_regexp, so it applies to no array";
  if (pattern.size() > kMaxPatternBytes)
    return fmt::format("has a name_regexp above the limit of {} bytes", kMaxPatternBytes);
  if (!pattern.empty()) {
    const RE2 compiled(pattern, ConverterPatternOptions());
    if (!compiled.ok()) return fmt::format("has a name_regexp that RE2 refuses ({})", compiled.error());
  }
  if (entry.has_min() != entry.has_max()) return entry.has_min() ? "has a min but no max" : "has a max but no min";
  if (!std::isfinite(entry.min()) || !std::isfinite(entry.max())) {
    return fmt::format("has the range {} to {}, which is not finite", entry.min(), entry.max());
  }
  if (entry.min() > entry.max()) return fmt::format("has the min {} above its max {}", entry.min(), entry.max());
  return "";
}

ExtraInfoReach::ExtraInfoReach(const tflite::ArraysExtraInfo& info, const Graph* graph)
    : groups_of_(static_cast<size_t>(info.entries_size())) {
  EntryPatterns patterns;
  std::unordered_map<std::string_view, std::vector<int>> named;
  for (int i = 0; i < info.entries_size(); ++i) {
    const tflite::ArraysExtraInfo::Entry& entry = info.entries(i);
    valid_.push_back(ExtraInfoDefect(entry).empty());
    if (valid_.back() && !entry.name().empty()) named[WithoutPortZero(entry.name())].push_back(i);
    if (valid_.back() && !entry.name_regexp().empty()) patterns.Add(i, entry.name_regexp());
  }
  patterns.Compile();

  std::set<std::vector<int>> seen;
  const auto visit = [&](const std::string& array) {
    const auto by_name = named.find(array);
    std::vector<int> entries = by_name != named.end() ? by_name->second : std::vector<int>();
    patterns.Match(array, entries);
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
