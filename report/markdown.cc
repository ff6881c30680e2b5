// A summary for a pull request. Each part has its own room, so that a flood in one hides no other.

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "engine/reporter.h"
#include "report/formats.h"
#include "report/markdown_text.h"
#include "report/value_changes.h"
#include "report/wording.h"

namespace modellint {
namespace {

// In bytes. Together they stay below the 65,536 characters of a comment on GitHub; a job's summary takes 1 MiB.
constexpr size_t kRoomForFindings = 40'000;
constexpr size_t kRoomForValues = 16'000;
constexpr size_t kRoomForUnchecked = 8'000;

constexpr std::string_view kJsonHasAll = "`--format json` lists all.";

std::string ModelHeading(const std::string& path) { return fmt::format("\n#### {}\n\n", MarkdownCode(path)); }

std::string FindingItem(const Diagnostic& diagnostic) {
  std::string item = fmt::format("- **{}** {}: {}", SeverityName(diagnostic.severity), MarkdownCode(diagnostic.rule),
                                 MarkdownProse(diagnostic.message));
  if (diagnostic.path != diagnostic.model || diagnostic.line != 0)
    item += "\n  - in " + MarkdownCode(LocationText(diagnostic));
  if (!diagnostic.help.empty()) item += "\n  - help: " + MarkdownHelp(diagnostic.help);
  return item + '\n';
}

// The models with the most important findings come first.
std::string FindingsPart(const RunResult& result) {
  std::vector<std::string> sections;
  std::map<std::string_view, size_t> section_of;
  std::map<std::pair<std::string_view, std::string_view>, size_t> counts;
  size_t bytes = 0;
  size_t shown = 0;
  for (const size_t index : ByImportance(result)) {
    const Diagnostic& diagnostic = result.diagnostics[index];
    if (++counts[{diagnostic.model, diagnostic.rule}] > Reporter::kShownPerRule) continue;
    const auto [section, is_new] = section_of.try_emplace(diagnostic.model, sections.size());
    const std::string text = (is_new ? ModelHeading(diagnostic.model) : "") + FindingItem(diagnostic);
    bytes += text.size();
    if (bytes > kRoomForFindings) break;
    if (is_new) sections.emplace_back();
    sections[section->second] += text;
    ++shown;
  }
  std::string part;
  for (const std::string& section : sections) part += section;
  if (const size_t total = result.diagnostics.size(); shown < total)
    part += fmt::format("\n{} of {} findings are left out; {}\n", total - shown, total, kJsonHasAll);
  return part;
}

// The end of a name tells most.
std::string ClippedName(const std::string& name) {
  constexpr size_t kLongestName = 200;
  return name.size() <= kLongestName ? name : "..." + name.substr(name.size() - kLongestName);
}

std::string LargestChangesTable(std::span<const TensorChange> changes) {
  constexpr size_t kRows = 10;
  if (changes.empty()) return "";
  std::string table = "\n| tensor | change | largest step | values changed |\n|---|--:|--:|--:|\n";
  for (const TensorChange& change : changes.first(std::min(changes.size(), kRows))) {
    TableRow row = ChangeRow(change);
    row.front() = MarkdownCodeInTable(ClippedName(change.name));
    table += fmt::format("| {} |\n", fmt::join(row, " | "));
  }
  if (changes.size() > kRows) table += fmt::format("\n{} more changed less; {}\n", changes.size() - kRows, kJsonHasAll);
  return table;
}

std::string NamesItem(std::string_view what, const std::vector<std::string>& names) {
  constexpr size_t kNames = 5;
  std::string item;
  for (const std::string& name : std::span(names).first(std::min(names.size(), kNames)))
    item += (item.empty() ? fmt::format("- {}: ", what) : ", ") + MarkdownCode(ClippedName(name));
  if (names.size() > kNames) item += fmt::format(" and {} more", names.size() - kNames);
  return item.empty() ? item : item + '\n';
}

std::string ValuesSection(const std::string& path, const ValueChanges& changes) {
  std::string lists;
  for (const auto& [what, names] : UnmeasuredTensors(changes)) lists += NamesItem(what, *names);
  return fmt::format("\n#### Values of {}\n\n{}.\n{}{}{}", MarkdownCode(path), ValueChangeCounts(changes),
                     LargestChangesTable(changes.changed), lists.empty() ? "" : "\n", lists);
}

std::string ValuesPart(const RunResult& result) {
  const auto is_same = [](const ValueChanges& changes) {
    return changes.changed.empty() &&
           std::ranges::all_of(UnmeasuredTensors(changes), [](const auto& list) { return list.second->empty(); });
  };
  std::string part;
  int64_t left_out = 0;
  for (const bool takes_same : {false, true}) {
    for (const CheckedModel& model : result.models) {
      if (!model.values || is_same(*model.values) != takes_same) continue;
      const std::string section = ValuesSection(model.path, *model.values);
      if (part.size() + section.size() <= kRoomForValues) {
        part += section;
      } else {
        ++left_out;
      }
    }
  }
  if (left_out > 0)
    part += fmt::format("\nThe values of {} are left out; {}\n", Counted(left_out, "model"), kJsonHasAll);
  return part;
}

std::string UncheckedPart(const RunResult& result) {
  if (result.unchecked.empty()) return "";
  std::string part = "\n#### Not checked\n\n";
  for (size_t i = 0; i < result.unchecked.size(); ++i) {
    const Unchecked& one = result.unchecked[i];
    const std::string item = fmt::format("- {}: {}\n", MarkdownCode(one.path), MarkdownHelp(one.reason));
    if (part.size() + item.size() > kRoomForUnchecked)
      return part + fmt::format("- {} more; {}\n", result.unchecked.size() - i, kJsonHasAll);
    part += item;
  }
  return part;
}

}  // namespace

std::string MarkdownReport(const RunResult& result, const ReportOptions& options) {
  const std::string body = FindingsPart(result) + ValuesPart(result);
  if (options.quiet) return body;
  return fmt::format("### modellint{}\n\n{}\n{}{}", result.failed ? " failed" : "", SummaryLine(result), body,
                     UncheckedPart(result));
}

}  // namespace modellint
