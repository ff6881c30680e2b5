#include "base/child_process.h"

#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <utility>

#include "base/file.h"
#include "base/platform.h"
#include "base/write_file.h"

namespace modellint {
namespace {

// Ends a whole result. The exit status cannot tell, as it is lost if the program was started with SIGCHLD ignored.
constexpr std::string_view kEndOfChildResult = "\n<end of result>";

void ConfineChild(uint64_t memory_bytes) {
  EndWithParentProcess();
  rlimit memory{};
  if (const uint64_t used = AddressSpaceInUse(); used > 0 && getrlimit(RLIMIT_AS, &memory) == 0) {
    memory.rlim_cur = std::min<rlim_t>(memory.rlim_cur, used + memory_bytes);
    setrlimit(RLIMIT_AS, &memory);
  }
  // A crash is expected: it leaves no core file and no message.
  ForbidCoreDump();
  close(STDERR_FILENO);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGPROF, SIGALRM}) std::signal(number, SIG_DFL);
  ReportChildProgress();
}

[[noreturn]] void BeChild(uint64_t memory_bytes, const std::function<std::string()>& work, int output) {
  ConfineChild(memory_bytes);
  try {
    _exit(WriteAll(output, work()) && WriteAll(output, kEndOfChildResult) ? EXIT_SUCCESS : EXIT_FAILURE);
  } catch (...) {
    _exit(EXIT_FAILURE);
  }
}

}  // namespace

void ReportChildProgress() {
  constexpr itimerval kProcessorTime{.it_interval = {}, .it_value = {.tv_sec = 2, .tv_usec = 0}};
  // For a wait that never ends. Long, since a busy machine or a slow disk is no fault of a file.
  constexpr unsigned kSecondsOfWaiting = 120;
  setitimer(ITIMER_PROF, &kProcessorTime, nullptr);
  alarm(kSecondsOfWaiting);
}

Result<std::string, ChildFailure> RunInChild(uint64_t memory_bytes, const std::function<std::string()>& work) {
  using Kind = ChildFailure::Kind;
  // No pipe: the children of other threads would hold it open.
  const int output = OpenNamelessFile();
  if (output < 0) return ChildFailure{Kind::kNotStarted, LastSystemError()};
  const pid_t child = fork();
  if (child == 0) BeChild(memory_bytes, work, output);
  if (child < 0) {
    ChildFailure failure{Kind::kNotStarted, LastSystemError()};
    close(output);
    return failure;
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  const Result<File> file = File::Adopt("", output);
  Result<std::string> result = file ? file->Read(0, file->size()) : file.error();
  if (result && result->ends_with(kEndOfChildResult)) {
    result->resize(result->size() - kEndOfChildResult.size());
    return std::move(*result);
  }
  const bool stuck = WIFSIGNALED(status) && (WTERMSIG(status) == SIGPROF || WTERMSIG(status) == SIGALRM);
  return ChildFailure{stuck ? Kind::kStuck : Kind::kCrashed};
}

}  // namespace modellint
