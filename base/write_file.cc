#include "base/write_file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <optional>

#include "base/disk.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

namespace modellint {
namespace {

Status WriteAndClose(int descriptor, std::string_view content) {
  Status written = WriteAll(descriptor, content);
  if (close(descriptor) != 0 && written) return LastSystemError();
  return written;
}

// The descriptor of this process that a path such as /dev/stdout stands for, also through links.
std::optional<int> DescriptorBehind(std::string path) {
  constexpr int kMostLinks = 40;
  const std::string descriptors = Disk().RealPath("/dev/fd");
  for (int links = 0; links < kMostLinks; ++links) {
    if (Disk().RealPath(FolderOf(path)) == descriptors) return ParseNumber<int>(NameOf(path));
    std::error_code no_link;
    const std::string target = std::filesystem::read_symlink(path, no_link);
    if (no_link) break;
    path = JoinPath(FolderOf(path), target);
  }
  return std::nullopt;
}

}  // namespace

Status WriteAll(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = write(descriptor, content.data(), content.size());
    if (written >= 0) {
      content.remove_prefix(static_cast<size_t>(written));
    } else if (errno == EPIPE) {
      break;
    } else if (errno == EAGAIN) {  // Some CI runners hand out non-blocking pipes.
      pollfd output = {.fd = descriptor, .events = POLLOUT, .revents = 0};
      poll(&output, 1, -1);
    } else if (errno != EINTR) {
      return LastSystemError();
    }
  }
  return {};
}

bool IsStream(const std::string& path) {
  return DescriptorBehind(path) || Disk().TypeOf(Disk().RealPath(path)) == EntryType::kOther;
}

Status WriteFileAtomically(const std::string& path, std::string_view content) {
  if (const std::optional<int> descriptor = DescriptorBehind(path)) return WriteAll(*descriptor, content);
  struct stat old {};
  const bool replaces = stat(path.c_str(), &old) == 0;
  if (replaces && !S_ISREG(old.st_mode)) {
    const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    return descriptor < 0 ? Status(LastSystemError()) : WriteAndClose(descriptor, content);
  }
  const std::string target = Disk().RealPath(path);
  std::string draft;
  int descriptor = -1;
  // A killed run may have left a draft, and in a container the next run has the same process id.
  for (int attempt = 0; descriptor < 0; ++attempt) {
    draft = fmt::format("{}.{}.{}.tmp", target, getpid(), attempt);
    descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0 && errno != EEXIST) return LastSystemError();
  }
  if (replaces) fchmod(descriptor, old.st_mode & 0777U);
  Status status = WriteAndClose(descriptor, content);
  if (status && rename(draft.c_str(), target.c_str()) != 0) status = LastSystemError();
  if (!status) unlink(draft.c_str());
  return status;
}

// The folder is locked, since the file is replaced, and a lock file would be left behind.
UpdateLock::UpdateLock(const std::string& path)
    : descriptor_(open(FolderOf(Disk().RealPath(path)).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  while (descriptor_ >= 0 && flock(descriptor_, LOCK_EX) != 0 && errno == EINTR) {
  }
}

UpdateLock::~UpdateLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

}  // namespace modellint
