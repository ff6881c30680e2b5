#include "base/write_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "base/disk.h"
#include "base/file.h"

namespace modellint {
namespace {

Status WriteAndClose(int descriptor, std::string_view content) {
  Status written = WriteAll(descriptor, content);
  if (close(descriptor) != 0 && written) return LastSystemError();
  return written;
}

}  // namespace

Status WriteAll(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = write(descriptor, content.data(), content.size());
    if (written < 0 && errno != EINTR) return LastSystemError();
    if (written > 0) content.remove_prefix(static_cast<size_t>(written));
  }
  return {};
}

Status WriteFileAtomically(const std::string& path, std::string_view content) {
  struct stat old {};
  const bool replaces = stat(path.c_str(), &old) == 0;
  if (replaces && !S_ISREG(old.st_mode)) {
    const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    return descriptor < 0 ? Status(LastSystemError()) : WriteAndClose(descriptor, content);
  }
  const std::string target = Disk().RealPath(path);
  const std::string draft = fmt::format("{}.{}.tmp", target, getpid());
  const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) return LastSystemError();
  if (replaces) fchmod(descriptor, old.st_mode & 0777U);
  Status status = WriteAndClose(descriptor, content);
  if (status && rename(draft.c_str(), target.c_str()) != 0) status = LastSystemError();
  if (!status) unlink(draft.c_str());
  return status;
}

}  // namespace modellint
