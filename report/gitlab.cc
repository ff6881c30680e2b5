#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "base/unicode.h"
#include "report/formats.h"
#include "report/json_text.h"
#include "report/wording.h"

// GitLab's Code Quality report.
namespace modellint {
namespace {

std::string_view CodeQualitySeverity(Severity severity) {
  if (severity == Severity::kError) return "major";
  return severity == Severity::kWarning ? "minor" : "info";
}

ReportJson CodeQualityEntry(const Diagnostic& diagnostic, const std::string& fingerprint) {
  ReportJson json;
  json["description"] = MessageWithField(diagnostic);
  json["check_name"] = diagnostic.rule;
  json["fingerprint"] = fingerprint;
  json["severity"] = CodeQualitySeverity(diagnostic.severity);
  json["location"]["path"] = IsValidUtf8(diagnostic.path) ? diagnostic.path : Escape(diagnostic.path);
  json["location"]["lines"]["begin"] = std::max(diagnostic.line, 1);
  return json;
}

}  // namespace

std::string GitlabReport(const RunResult& result, const ReportOptions& /*options*/) {
  // GitLab shows entries with equal fingerprints as one.
  const std::vector<std::string> fingerprints = UniqueFingerprints(result);
  auto fingerprint = fingerprints.begin();
  const auto entry = [&](const Diagnostic& diagnostic) {
    return CodeQualityEntry(AtFileOnDisk(diagnostic), *fingerprint++);
  };
  return JsonLines(result.diagnostics, "", entry) + "\n";
}

}  // namespace modellint
