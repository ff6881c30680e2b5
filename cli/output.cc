#include "cli/output.h"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "base/text.h"
#include "base/unicode.h"
#include "base/write_file.h"
#include "report/formats.h"
#include "report/wording.h"

namespace modellint {
namespace {

std::string_view EnvironmentValue(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// Holds back Ctrl-C and its like until the end of a scope.
class DeferredInterrupts {
 public:
  DeferredInterrupts() {
    sigset_t interrupts;
    sigemptyset(&interrupts);
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&interrupts, number);
    pthread_sigmask(SIG_BLOCK, &interrupts, &before_);
  }
  DeferredInterrupts(const DeferredInterrupts&) = delete;
  DeferredInterrupts& operator=(const DeferredInterrupts&) = delete;
  ~DeferredInterrupts() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

Status WriteLeavingNoPart(const std::string& path, std::string_view content) {
  // A pipe can block for ever, and is written without a temporary file.
  if (IsStream(path)) return WriteFileAtomically(path, content);
  const DeferredInterrupts deferred;
  return WriteFileAtomically(path, content);
}

}  // namespace

Status Print(std::string_view text) {
  const Status written = WriteAll(STDOUT_FILENO, text);
  return written ? written : Fail("cannot write to standard output: {}", written.error().message);
}

void PrintNotice(std::string_view text) {
  std::string notice = "modellint: ";
  for (const std::string_view line : Split(text, '\n')) notice += Escape(line) + "\n";
  std::fputs(AsPlainLog(notice).c_str(), stderr);
}

bool IsCapableTerminal(int descriptor) { return isatty(descriptor) != 0 && EnvironmentValue("TERM") != "dumb"; }

bool UseColor(const Arguments& arguments) {
  if (arguments.color != "auto") return arguments.color == "always";
  return EnvironmentValue("NO_COLOR").empty() && IsCapableTerminal(STDOUT_FILENO);
}

Status WriteOutputFile(const std::string& path, std::string_view content) {
  const Status written = WriteLeavingNoPart(path, content);
  if (!written) return Fail("cannot write '{}': {}", path, written.error().message);
  return {};
}

Result<Outcome> EmitReports(const RunResult& result, const Arguments& arguments) {
  ReportOptions options = {.version = MODELLINT_VERSION, .shard = Shard::Parse(arguments.shard).value_or(Shard{})};
  // A report that cannot be written does not keep the others from the user.
  Status first_failure;
  for (const ReportRequest& report : arguments.reports) {
    const Status written = WriteOutputFile(report.path, FindReportFormat(report.format)->render(result, options));
    if (first_failure) first_failure = written;
  }
  options.color = UseColor(arguments);
  options.quiet = arguments.quiet;
  const Status printed = Print(FindReportFormat(arguments.format)->render(result, options));
  if (!first_failure) return first_failure.error();
  if (!printed) return printed.error();
  return result.failed ? Outcome::kFindings : Outcome::kClean;
}

}  // namespace modellint
