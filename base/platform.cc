#include "base/platform.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __linux__
#include <linux/magic.h>
#include <malloc.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#if __has_include(<linux/openat2.h>)
#include <linux/openat2.h>
#endif
#endif

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <utility>

extern "C" char** environ;  // NOLINT(readability-redundant-declaration): only some systems' headers have it.

namespace modellint {

int UsableCores() {
#ifdef __linux__
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) == 0) return CPU_COUNT(&cores);
#endif
  return static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
}

char** EnvironmentVariables() { return environ; }

timespec ModificationTime(const struct stat& status) {
#ifdef __APPLE__
  return status.st_mtimespec;
#else
  return status.st_mtim;
#endif
}

bool IsFreeOfLinks([[maybe_unused]] const std::string& path) {
#if defined(SYS_openat2) && defined(RESOLVE_NO_SYMLINKS)
  open_how how{.flags = O_PATH | O_CLOEXEC, .mode = 0, .resolve = RESOLVE_NO_SYMLINKS};
  const auto descriptor = static_cast<int>(syscall(SYS_openat2, AT_FDCWD, path.c_str(), &how, sizeof(how)));
  return descriptor >= 0 ? close(descriptor) == 0 : errno == ENOENT;
#else
  return false;
#endif
}

#ifdef __linux__

int OpenNamelessFile() { return memfd_create("modellint", MFD_CLOEXEC); }

uint64_t AddressSpaceInUse() {
  std::array<char, 32> text{};
  const int descriptor = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return 0;
  const bool known = read(descriptor, text.data(), text.size() - 1) > 0;
  close(descriptor);
  return known ? std::strtoull(text.data(), nullptr, 10) * static_cast<uint64_t>(getpagesize()) : 0;
}

void EndWithParentProcess() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

// A limit on the size would not stop a handler that cores are piped to.
void ForbidCoreDump() { prctl(PR_SET_DUMPABLE, 0); }

// A folder's link count is 2, and 1 more for each folder in it. Network and FUSE file systems may say 2 regardless.
bool HasNoSubfolders(const std::string& folder) {
  constexpr auto kCounting =
      std::to_array<int64_t>({EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, TMPFS_MAGIC, OVERLAYFS_SUPER_MAGIC});
  struct stat status {};
  struct statfs system {};
  return stat(folder.c_str(), &status) == 0 && status.st_nlink == 2 && statfs(folder.c_str(), &system) == 0 &&
         std::ranges::count(kCounting, system.f_type) > 0;
}

bool AskForHugePages(std::span<char> pages) { return madvise(pages.data(), pages.size(), MADV_HUGEPAGE) == 0; }

#else

int OpenNamelessFile() {
  std::FILE* stream = std::tmpfile();
  if (stream == nullptr) return -1;
  const int descriptor = fcntl(fileno(stream), F_DUPFD_CLOEXEC, 0);
  std::fclose(stream);
  return descriptor;
}

uint64_t AddressSpaceInUse() { return 0; }

void EndWithParentProcess() {}

void ForbidCoreDump() {
  constexpr rlimit kNoCore{};
  setrlimit(RLIMIT_CORE, &kNoCore);
}

bool HasNoSubfolders(const std::string& /*folder*/) { return false; }

bool AskForHugePages(std::span<char> /*pages*/) { return false; }

#endif

std::span<char> GrowHeap([[maybe_unused]] size_t bytes) {
#if defined(__GLIBC__) && !defined(MODELLINT_SANITIZED)
  constexpr size_t kMostBytes = size_t{1} << 30U;
  constexpr int kLargestHeapBlock = 32 << 20;
  // Also what another thread's heap starts with, which past that grows by a system call for each page.
  constexpr int kLaterPad = 16 << 20;
  static bool heeded = false;
  if (syscall(SYS_gettid) != getpid() || std::exchange(heeded, true)) return {};

  char* const old_end = static_cast<char*>(sbrk(0));
  mallopt(M_MMAP_THRESHOLD, kLargestHeapBlock);
  mallopt(M_TRIM_THRESHOLD, static_cast<int>(kMostBytes) + kLargestHeapBlock);
  mallopt(M_TOP_PAD, static_cast<int>(std::min(bytes, kMostBytes)));
  void* volatile const trigger = std::malloc(kLargestHeapBlock / 2);
  mallopt(M_TOP_PAD, kLaterPad);
  std::free(trigger);
  return {old_end, std::max(old_end, static_cast<char*>(sbrk(0)))};
#else
  return {};
#endif
}

}  // namespace modellint
