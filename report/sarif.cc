#include <algorithm>
#include <cctype>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "base/unicode.h"
#include "report/formats.h"
#include "report/json_text.h"
#include "report/wording.h"

// SARIF 2.1.0, within what GitHub code scanning takes.
namespace modellint {
namespace {

constexpr std::string_view kSarifSchema =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

// GitHub keeps 5,000 results of a run, and refuses a file of more than 10 MB after compression.
constexpr size_t kMaxSarifResults = 5000;
constexpr size_t kMaxSarifResultBytes = 9'000'000;
constexpr size_t kMaxSarifTextBytes = 1024;

std::string ShortenedForSarif(std::string_view text) {
  constexpr std::string_view kEllipsis = "...";
  if (text.size() <= kMaxSarifTextBytes) return std::string(text);
  size_t size = kMaxSarifTextBytes - kEllipsis.size();
  while (size > 0 && (static_cast<uint8_t>(text[size]) & 0xC0U) == 0x80U) --size;  // Not inside a character.
  return std::string(text.substr(0, size)).append(kEllipsis);
}

// In a message, braces are placeholders and `[text](target)` is a link.
ReportJson SarifMessage(std::string_view text) {
  return {{"text", ReplaceEvery(ReplaceEvery(ReplaceEvery(text, "{", "{{"), "}", "}}"), "](", "] (")}};
}

std::string SarifUri(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    const auto byte = static_cast<uint8_t>(c);
    const bool plain = std::isalnum(byte) != 0 || std::string_view("-._~/").find(c) != std::string_view::npos;
    uri += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

std::string_view FirstNotEmpty(std::string_view first, std::string_view second) {
  return first.empty() ? second : first;
}

// GitHub's bands are low to 3.9, medium to 6.9 and high to 8.9.
std::string_view SecuritySeverity(Severity severity) {
  if (severity == Severity::kError) return "8.0";
  return severity == Severity::kWarning ? "5.5" : "2.0";
}

ReportJson SarifRule(const RuleText& rule) {
  const std::string_view summary = FirstNotEmpty(rule.summary, rule.id);
  const std::string details(FirstNotEmpty(rule.details, summary));
  const std::string help = rule.help.empty() ? details : fmt::format("{}\n\nWhat to do: {}.", details, rule.help);
  const std::string family = rule.id.substr(0, rule.id.find('/'));
  ReportJson json;
  json["id"] = rule.id;
  json["shortDescription"]["text"] = ShortenedForSarif(summary);
  json["fullDescription"]["text"] = ShortenedForSarif(details);
  json["help"] = {{"text", help}, {"markdown", help}};
  json["defaultConfiguration"]["level"] = SeverityName(rule.severity);
  json["properties"]["tags"] = ReportJson::array({family});
  if (family == "security") json["properties"]["security-severity"] = SecuritySeverity(rule.severity);
  return json;
}

// GitHub wants a region for every result, so that of a binary file is its start. But its upload action hashes each file
// that has a region, at some minutes for a GiB. So a smaller file stands in for a bulk one, or else there is no region.
ReportJson SarifLocation(const Diagnostic& diagnostic) {
  const int line = std::max(diagnostic.line, 1);
  const int column = std::max(diagnostic.column, 1);
  ReportJson json;
  json["physicalLocation"]["artifactLocation"]["uri"] = SarifUri(FirstNotEmpty(diagnostic.stand_in, diagnostic.path));
  if (!diagnostic.is_bulk || !diagnostic.stand_in.empty()) {
    json["physicalLocation"]["region"] = {{"startLine", line},
                                          {"startColumn", column},
                                          {"endLine", line},
                                          {"endColumn", diagnostic.line == 0 ? column : column + 1}};
  }
  ReportJson logical;
  if (!diagnostic.subject.empty()) logical["name"] = ShortenedForSarif(diagnostic.subject);
  if (!diagnostic.field.empty()) logical["fullyQualifiedName"] = ShortenedForSarif(diagnostic.field);
  if (!logical.is_null()) json["logicalLocations"].push_back(std::move(logical));
  return json;
}

class SarifRunWriter {
 public:
  explicit SarifRunWriter(const RunResult& result) : result_(result), fingerprints_(UniqueFingerprints(result)) {
    for (const RuleText& rule : result.rules) {
      rule_indexes_.emplace(rule.id, rules_.size());
      rules_.push_back(SarifRule(rule));
    }
  }

  ReportJson Run(std::string_view version) const {
    ReportJson run;
    run["tool"]["driver"] = {{"name", "modellint"}, {"semanticVersion", version}, {"rules", rules_}};
    ReportJson results = Results();
    run["invocations"].push_back(Invocation(results.size()));
    const auto is_in_text = [](const Diagnostic& diagnostic) { return diagnostic.line != 0; };
    if (std::ranges::any_of(result_.diagnostics, is_in_text)) run["columnKind"] = "unicodeCodePoints";
    run["results"] = std::move(results);
    return run;
  }

 private:
  // The most important ones that fit, in the run's order.
  ReportJson Results() const {
    std::map<size_t, ReportJson> kept;
    size_t bytes = 0;
    for (const size_t index : ByImportance(result_)) {
      ReportJson json = ResultAt(index);
      bytes += JsonText(json).size();
      if (kept.size() == kMaxSarifResults || bytes > kMaxSarifResultBytes) break;
      kept.emplace(index, std::move(json));
    }
    ReportJson results = ReportJson::array();
    for (auto& entry : kept) results.push_back(std::move(entry.second));
    return results;
  }

  ReportJson ResultAt(size_t index) const {
    const Diagnostic diagnostic = AtFileOnDisk(result_.diagnostics[index]);
    ReportJson json;
    json["ruleId"] = diagnostic.rule;
    if (const auto found = rule_indexes_.find(diagnostic.rule); found != rule_indexes_.end()) {
      json["ruleIndex"] = found->second;
    }
    json["level"] = SeverityName(diagnostic.severity);
    const std::string file = diagnostic.stand_in.empty() ? "" : fmt::format(" (in {})", Escape(diagnostic.path));
    json["message"] = SarifMessage(ShortenedForSarif(MessageWithField(diagnostic) + file));
    json["locations"].push_back(SarifLocation(diagnostic));
    // The only fingerprint that GitHub reads. Its own would be the same for all results in a binary file.
    json["partialFingerprints"]["primaryLocationLineHash"] = fingerprints_[index];
    return json;
  }

  ReportJson Invocation(size_t kept) const {
    ReportJson json = {{"executionSuccessful", true}};
    const size_t all = result_.diagnostics.size();
    if (kept == all) return json;
    const std::string notice = fmt::format(
        "{} of {} diagnostics are left out, the least severe first, to stay within the limits of GitHub code scanning. "
        "The JSON report has all of them.",
        all - kept, all);
    json["toolExecutionNotifications"].push_back({{"level", "warning"}, {"message", SarifMessage(notice)}});
    return json;
  }

  const RunResult& result_;
  std::vector<std::string> fingerprints_;
  ReportJson rules_ = ReportJson::array();
  std::map<std::string_view, size_t> rule_indexes_;
};

}  // namespace

std::string SarifReport(const RunResult& result, const ReportOptions& options) {
  ReportJson log = {{"$schema", kSarifSchema}, {"version", "2.1.0"}};
  log["runs"].push_back(SarifRunWriter(result).Run(options.version));
  return JsonText(log, 2) + "\n";
}

}  // namespace modellint
