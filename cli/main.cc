#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <new>

#include "base/parallel.h"
#include "cli/command_line.h"
#include "cli/output.h"
#include "model/protobuf/protobuf_compat.h"

namespace modellint {
namespace {

constexpr int kExitTrouble = 2;

// A model keeps its shards open, and can have more than the usual 1,024.
void AllowManyOpenFiles() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 65536));
  setrlimit(RLIMIT_NOFILE, &files);
}

Result<Outcome> RunCommandLine(int argc, const char* const* argv) {
  const auto line = ParseCommandLine(argc, argv);
  if (!line) return line.error();
  if (line->command == nullptr) {
    if (const Status printed = Print(line->answer); !printed) return printed.error();
    return Outcome::kClean;
  }
  if (std::error_code error; std::filesystem::current_path(error).empty()) {
    return Fail("the working folder is gone; change to one that exists");
  }
  SilenceProtobufLog();
  AllowManyOpenFiles();
#ifdef MODELLINT_SANITIZED
  // ThreadSanitizer cannot see the guards of protobuf's statics, so they are made before there is a second thread.
  google::protobuf::DescriptorPool::generated_pool();
#endif
#ifdef MODELLINT_ADDRESS_SANITIZED
  // Unlike the system's allocator, AddressSanitizer's hangs in a child that was forked while another thread held it.
  SetJobs(1);
#else
  SetJobs(line->arguments.jobs);
#endif
  return line->command(line->arguments);
}

int ExitStatusOf(int argc, const char* const* argv) {
  try {
    const auto outcome = RunCommandLine(argc, argv);
    if (outcome) return static_cast<int>(*outcome);
    PrintNotice(outcome.error().message);
  } catch (const std::bad_alloc&) {
    std::fputs("modellint: out of memory; allow it more, or check fewer models at a time with --jobs 1\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "modellint: internal error: %s\n", error.what());
  }
  return kExitTrouble;
}

}  // namespace
}  // namespace modellint

int main(int argc, char** argv) {
  // A closed pipe or a limit on file size then fails the write, which is handled, instead of killing the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const int status = modellint::ExitStatusOf(argc, argv);
#ifdef MODELLINT_SANITIZED
  return status;  // Sanitizers report at exit.
#else
  std::fflush(nullptr);
  std::_Exit(status);  // Without tearing down static objects.
#endif
}
