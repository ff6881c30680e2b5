// Reads the input as `merge` reads a JSON report, and writes it in every format.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "report/formats.h"
#include "report/json.h"
#include "report/merge.h"
#include "scratch.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace modellint;
  const Result<SavedReport> report = ParseJsonReport(FuzzInput(data, size));
  if (!report) return 0;
  const std::vector<SavedReport> twice(2, *report);
  static_cast<void>(RequireEveryShard(twice));
  const RunResult merged = MergeReports(twice);
  for (const ReportFormat& format : ReportFormats()) format.render(merged, {});
  if (!ParseJsonReport(JsonReport(merged, {}))) std::abort();
  return 0;
}
