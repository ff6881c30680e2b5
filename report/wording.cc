#include "report/wording.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <span>
#include <unordered_map>
#include <utility>

#include <fmt/core.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "base/unicode.h"

namespace modellint {
namespace {

std::string ProblemCounts(const RunResult& result) {
  std::vector<std::string> counts;
  for (const Severity severity : {Severity::kError, Severity::kWarning, Severity::kNote}) {
    if (const int count = CountOf(result, severity); count > 0)
      counts.push_back(Counted(count, SeverityName(severity)));
  }
  if (counts.empty()) return "No problems";
  std::string text = counts.front();
  for (size_t i = 1; i < counts.size(); ++i) text += (i + 1 == counts.size() ? " and " : ", ") + counts[i];
  return text;
}

}  // namespace

int CountOf(const RunResult& result, Severity severity) {
  return static_cast<int>(std::ranges::count(result.diagnostics, severity, &Diagnostic::severity));
}

std::string SummaryLine(const RunResult& result) {
  const int64_t not_compared = std::ranges::count_if(result.models, &CheckedModel::not_compared);
  const int64_t checked = std::ssize(result.models) - not_compared;
  std::string line = not_compared > 0 ? "No model was compared" : "No models to check";
  if (checked > 0 || !result.diagnostics.empty()) line = ProblemCounts(result) + " in " + Counted(checked, "model");
  std::vector<std::string> asides;
  if (not_compared > 0) asides.push_back(Counted(not_compared, "model") + " not compared");
  if (result.suppressed > 0) asides.push_back(fmt::format("{} suppressed", result.suppressed));
  if (result.excluded > 0) asides.push_back(fmt::format("{} excluded", result.excluded));
  if (result.skipped > 0) asides.push_back(Counted(result.skipped, "file") + " skipped");
  return asides.empty() ? line + "." : fmt::format("{} ({}).", line, fmt::join(asides, ", "));
}

std::string UncheckedLines(const RunResult& result) {
  constexpr size_t kShown = 5;
  std::string lines;
  for (const Unchecked& one : std::span(result.unchecked).first(std::min(result.unchecked.size(), kShown))) {
    lines += Escape(fmt::format("Not checked: {}: {}", one.path, one.reason)) + "\n";
  }
  if (result.unchecked.size() > kShown)
    lines += fmt::format("Not checked: {} more; --format json lists all\n", result.unchecked.size() - kShown);
  return WithoutRunnerCommands(lines);
}

std::string LocationText(const Diagnostic& diagnostic) {
  if (diagnostic.line == 0) return Escape(diagnostic.path);
  return fmt::format("{}:{}:{}", Escape(diagnostic.path), diagnostic.line, std::max(diagnostic.column, 1));
}

std::string MessageWithField(const Diagnostic& diagnostic) {
  if (diagnostic.line != 0 || diagnostic.field.empty()) return diagnostic.message;
  return fmt::format("{} (at {})", diagnostic.message, diagnostic.field);
}

Diagnostic AtFileOnDisk(Diagnostic diagnostic) {
  if (diagnostic.archive.empty()) return diagnostic;
  diagnostic.message += fmt::format(" (in {})", LocationText(diagnostic));
  diagnostic.path = diagnostic.archive;
  if (diagnostic.line != 0) diagnostic.field.clear();  // The line says as much.
  diagnostic.line = diagnostic.column = 0;
  return diagnostic;
}

std::vector<size_t> ByImportance(const RunResult& result) {
  const std::vector<Diagnostic>& all = result.diagnostics;
  std::map<std::pair<std::string_view, std::string_view>, int> seen;
  std::vector<std::pair<int, int>> ranks;
  ranks.reserve(all.size());
  for (const Diagnostic& diagnostic : all) {
    ranks.emplace_back(-static_cast<int>(diagnostic.severity), seen[{diagnostic.model, diagnostic.rule}]++);
  }
  std::vector<size_t> order(all.size());
  std::iota(order.begin(), order.end(), size_t{0});
  std::ranges::stable_sort(order, {}, [&](size_t index) { return ranks[index]; });
  return order;
}

std::vector<std::string> UniqueFingerprints(const RunResult& result) {
  std::unordered_map<std::string_view, int> seen;
  std::vector<std::string> fingerprints;
  fingerprints.reserve(result.diagnostics.size());
  for (const Diagnostic& diagnostic : result.diagnostics) {
    const int occurrence = ++seen[diagnostic.fingerprint];
    fingerprints.push_back(occurrence == 1 ? diagnostic.fingerprint
                                           : fmt::format("{}:{}", diagnostic.fingerprint, occurrence));
  }
  return fingerprints;
}

std::string ReplaceEvery(std::string_view text, std::string_view from, std::string_view to) {
  std::string replaced;
  replaced.reserve(text.size());
  for (size_t found = text.find(from); found != std::string_view::npos; found = text.find(from)) {
    replaced.append(text.substr(0, found)).append(to);
    text.remove_prefix(found + from.size());
  }
  replaced.append(text);
  return replaced;
}

std::string WithoutRunnerCommands(std::string_view text, std::string_view bracket) {
  std::string inert;
  inert.reserve(text.size());
  size_t copied = 0;
  for (size_t at = text.find("##"); at != std::string_view::npos; at = text.find("##", at + 1)) {
    for (const std::string_view marker : {"##[", "##vso[", "##teamcity["}) {
      if (ToLower(text.substr(at, marker.size())) != marker) continue;
      inert.append(text.substr(copied, at + marker.size() - 1 - copied)).append(bracket);
      copied = at + marker.size();
    }
  }
  return inert.append(text.substr(copied));
}

std::string AsPlainLog(std::string_view lines) {
  std::string log;
  const auto is_visible = [](char c) { return c > ' ' && c < '\x7f'; };
  for (const std::string_view line : Split(lines, '\n')) {
    const auto start = static_cast<size_t>(std::ranges::find_if(line, is_visible) - line.begin());
    log.append(line.substr(0, start))
        .append(line.substr(start).starts_with("::") ? "\\" : "")
        .append(line.substr(start)) += '\n';
  }
  log.pop_back();
  return WithoutRunnerCommands(log);
}

}  // namespace modellint
