#include <algorithm>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "base/unicode.h"
#include "report/formats.h"
#include "report/wording.h"

// GitHub Actions' workflow commands. Only ten annotations of a level show for a step, so the most important go first.
namespace modellint {
namespace {

std::string WorkflowData(std::string_view text) {
  return ReplaceEvery(ReplaceEvery(ReplaceEvery(WithoutRunnerCommands(text), "%", "%25"), "\r", "%0D"), "\n", "%0A");
}

std::string WorkflowProperty(std::string_view text) {
  return ReplaceEvery(ReplaceEvery(WorkflowData(text), ":", "%3A"), ",", "%2C");
}

std::string WorkflowCommand(const Diagnostic& diagnostic) {
  const std::string_view level = diagnostic.severity == Severity::kNote ? "notice" : SeverityName(diagnostic.severity);
  std::string position;
  if (diagnostic.line != 0) position = fmt::format(",line={},col={}", diagnostic.line, std::max(diagnostic.column, 1));
  // The log shows the message alone, so it repeats the place and the rule.
  std::string message =
      fmt::format("{}: {} [{}]", LocationText(diagnostic), MessageWithField(diagnostic), diagnostic.rule);
  if (!diagnostic.help.empty()) message += "\nhelp: " + diagnostic.help;
  return fmt::format("::{} file={}{},title={}::{}\n", level, WorkflowProperty(Escape(diagnostic.path)), position,
                     WorkflowProperty(diagnostic.rule), WorkflowData(message));
}

}  // namespace

std::string GithubReport(const RunResult& result, const ReportOptions& options) {
  std::string text;
  for (const size_t index : ByImportance(result)) text += WorkflowCommand(AtFileOnDisk(result.diagnostics[index]));
  if (!options.quiet) text += UncheckedLines(result) + SummaryLine(result) + "\n";
  return text;
}

}  // namespace modellint
