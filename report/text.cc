#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "base/text.h"
#include "base/unicode.h"
#include "engine/reporter.h"
#include "report/formats.h"
#include "report/value_changes.h"
#include "report/wording.h"

namespace modellint {
namespace {

// Terminal attributes (ECMA-48).
constexpr std::string_view kBoldInk = "1";
constexpr std::string_view kFaintInk = "2";
constexpr std::string_view kGreenInk = "32";

std::string_view InkOf(Severity severity) {
  if (severity == Severity::kError) return "1;31";
  return severity == Severity::kWarning ? "1;33" : "1;36";
}

// GitHub's runner takes a line that starts with `::`, after any blanks, for a command.
std::string AsLineStart(const std::string& path) {
  const size_t colons = path.find("::");
  const auto is_visible = [](char c) { return c > ' ' && c < '\x7f'; };
  const bool is_command = colons != std::string::npos && std::ranges::none_of(path.substr(0, colons), is_visible);
  return is_command ? "./" + path : path;
}

size_t CaretIndent(const Diagnostic& diagnostic) {
  std::string_view rest = diagnostic.excerpt;
  for (int column = 1; column < diagnostic.caret && !rest.empty(); ++column) TakeCodePoint(rest);
  const std::string_view before(diagnostic.excerpt.data(), diagnostic.excerpt.size() - rest.size());
  return CountCodePoints(WithoutRunnerCommands(before));
}

class TextReportWriter {
 public:
  explicit TextReportWriter(bool color) : color_(color) {}

  void AddModel(std::span<const Diagnostic> diagnostics) {
    std::map<std::string_view, size_t> counts;
    for (const Diagnostic& diagnostic : diagnostics) {
      if (++counts[diagnostic.rule] <= Reporter::kShownPerRule) Add(diagnostic);
    }
    for (const auto& [rule, count] : counts) {
      if (count <= Reporter::kShownPerRule) continue;
      text_ += fmt::format("{}: {} more of {}; --format json lists all\n\n",
                           Paint(kBoldInk, AsLineStart(Escape(diagnostics.front().model))),
                           count - Reporter::kShownPerRule, rule);
    }
  }

  void AddValueChanges(const RunResult& result) {
    for (const CheckedModel& model : result.models) text_ += ValueChangesText(model);
  }

  void AddSummary(const RunResult& result) {
    text_ += UncheckedLines(result);
    text_ += Paint(result.diagnostics.empty() ? kGreenInk : kBoldInk, SummaryLine(result)) + "\n";
  }

  std::string Finish() const { return WithoutRunnerCommands(text_); }

 private:
  std::string Paint(std::string_view ink, std::string_view text) const {
    return color_ ? fmt::format("\x1b[{}m{}\x1b[0m", ink, text) : std::string(text);
  }

  void Add(const Diagnostic& diagnostic) {
    text_ += fmt::format("{}: {}: {} {}\n", Paint(kBoldInk, AsLineStart(LocationText(diagnostic))),
                         Paint(InkOf(diagnostic.severity), SeverityName(diagnostic.severity)), diagnostic.message,
                         Paint(kFaintInk, "[" + diagnostic.rule + "]"));
    if (!diagnostic.excerpt.empty()) {
      AddExcerpt(diagnostic);
    } else if (!diagnostic.field.empty()) {
      text_ += fmt::format("  {}\n", Paint(kFaintInk, "at " + diagnostic.field));
    }
    if (!diagnostic.help.empty()) text_ += fmt::format("  {} {}\n", Paint(kGreenInk, "help:"), diagnostic.help);
    text_ += '\n';
  }

  void AddExcerpt(const Diagnostic& diagnostic) {
    const std::string number = std::to_string(diagnostic.line);
    text_ += fmt::format("  {} {}\n", Paint(kFaintInk, number + " |"), diagnostic.excerpt);
    text_ += fmt::format("  {} {}{}\n", Paint(kFaintInk, std::string(number.size(), ' ') + " |"),
                         std::string(CaretIndent(diagnostic), ' '), Paint(InkOf(diagnostic.severity), "^"));
  }

  bool color_;
  std::string text_;
};

}  // namespace

std::string TextReport(const RunResult& result, const ReportOptions& options) {
  TextReportWriter writer(options.color);
  writer.AddValueChanges(result);
  const auto end = result.diagnostics.end();
  for (auto first = result.diagnostics.begin(); first != end;) {
    const auto last = std::find_if(first, end, [&](const Diagnostic& other) { return other.model != first->model; });
    writer.AddModel({first, last});
    first = last;
  }
  if (!options.quiet) writer.AddSummary(result);
  return writer.Finish();
}

}  // namespace modellint
