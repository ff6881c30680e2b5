#pragma once

#include <span>
#include <string>
#include <string_view>

#include "engine/diagnostic.h"
#include "report/shard.h"

namespace modellint {

// What a report depends on besides the result.
struct ReportOptions {
  std::string_view version{};  // The program's.
  Shard shard{};
  bool color = false;
  bool quiet = false;  // No summary.
};

// In each format, names from a model and paths stay text, whatever bytes they hold.
std::string TextReport(const RunResult& result, const ReportOptions& options);
std::string JsonReport(const RunResult& result, const ReportOptions& options);
std::string SarifReport(const RunResult& result, const ReportOptions& options);
std::string GithubReport(const RunResult& result, const ReportOptions& options);
std::string GitlabReport(const RunResult& result, const ReportOptions& options);
std::string JunitReport(const RunResult& result, const ReportOptions& options);
std::string MarkdownReport(const RunResult& result, const ReportOptions& options);

struct ReportFormat {
  std::string_view name;
  std::string (*render)(const RunResult&, const ReportOptions&);
};

std::span<const ReportFormat> ReportFormats();
// Null if there is none.
const ReportFormat* FindReportFormat(std::string_view name);

}  // namespace modellint
