#include "base/file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "base/text.h"

namespace modellint {

Error LastSystemError() { return {ToLower(std::generic_category().message(errno))}; }

File::File(std::string path, int descriptor, uint64_t size)
    : path_(std::move(path)), descriptor_(descriptor), size_(size) {}

File::File(File&& other) noexcept { *this = std::move(other); }

File& File::operator=(File&& other) noexcept {
  std::swap(path_, other.path_);
  std::swap(descriptor_, other.descriptor_);
  std::swap(size_, other.size_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

Result<File> File::Adopt(std::string path, int descriptor) {
  File file(std::move(path), descriptor, 0);
  struct stat status {};
  if (fstat(descriptor, &status) != 0) return LastSystemError();
  file.size_ = static_cast<uint64_t>(status.st_size);
  return file;
}

Status File::ReadAt(uint64_t offset, std::span<char> buffer) const {
  while (!buffer.empty()) {
    const ssize_t count = pread(descriptor_, buffer.data(), buffer.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return LastSystemError();
    if (count == 0) return Fail("it became shorter while it was being read");
    buffer = buffer.subspan(static_cast<size_t>(count));
    offset += static_cast<uint64_t>(count);
  }
  return {};
}

Result<std::string> File::Read(uint64_t offset, uint64_t count) const {
  std::string bytes(offset >= size_ ? 0 : std::min(count, size_ - offset), '\0');
  if (const Status read = ReadAt(offset, bytes); !read) return read.error();
  return bytes;
}

Result<std::string> File::ReadAll(uint64_t max_bytes) const {
  if (size_ > max_bytes) return Fail("its {} are over the limit of {}", HumanBytes(size_), HumanBytes(max_bytes));
  return Read(0, size_);
}

}  // namespace modellint
