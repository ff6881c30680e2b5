#include "report/merge.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "base/file.h"
#include "base/unicode.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/output_guard.h"
#include "cli/run/targets.h"
#include "report/json.h"

namespace modellint {
namespace {

constexpr uint64_t kMaxReportBytes = uint64_t{4} << 30U;

Result<SavedReport> ReadSavedReport(const std::string& path) {
  auto text = ReadInput(path, kMaxReportBytes);
  if (!text) return text.error();
  NormalizeText(*text);
  return ParseJsonReport(*text);
}

}  // namespace

Result<Outcome> RunMerge(const Arguments& arguments) {
  if (const Status harmless = RefuseHarmfulOutputs(arguments); !harmless) return harmless.error();
  std::vector<SavedReport> reports;
  for (const std::string& path : arguments.operands) {
    auto report = ReadSavedReport(path);
    if (!report) return Fail("cannot merge '{}': {}", path, report.error().message);
    reports.push_back(std::move(*report));
  }
  if (const Status whole = RequireEveryShard(reports); !whole && !arguments.allow_partial) {
    return Fail("{}; pass --allow-partial to merge the rest", whole.error().message);
  }
  const RunResult merged = MergeReports(reports);
  if (merged.models.empty() && !arguments.allow_empty) {
    return Fail("the reports hold no model; pass --allow-empty if that is fine");
  }
  return EmitReports(merged, arguments);
}

}  // namespace modellint
