#include "base/file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "base/text.h"

namespace modellint {
namespace {

class OpenDescriptorSource final : public ByteSource {
 public:
  explicit OpenDescriptorSource(int descriptor) : descriptor_(descriptor) {}
  OpenDescriptorSource(const OpenDescriptorSource&) = delete;
  OpenDescriptorSource& operator=(const OpenDescriptorSource&) = delete;
  ~OpenDescriptorSource() override { close(descriptor_); }

  Status ReadAt(uint64_t offset, std::span<char> buffer) const override {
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

 private:
  int descriptor_;
};

}  // namespace

Error LastSystemError() { return {ToLower(std::generic_category().message(errno))}; }

File::File(std::string path, std::shared_ptr<const ByteSource> source, FileRange range)
    : path_(std::move(path)), source_(std::move(source)), start_(range.offset), size_(range.size) {}

Result<File> File::Adopt(std::string path, int descriptor) {
  auto source = std::make_shared<OpenDescriptorSource>(descriptor);
  struct stat status {};
  if (fstat(descriptor, &status) != 0) return LastSystemError();
  return File(std::move(path), std::move(source), {0, static_cast<uint64_t>(status.st_size)});
}

File File::Part(std::string path, FileRange range) const {
  return {std::move(path), source_, {start_ + range.offset, range.size}};
}

Status File::ReadAt(uint64_t offset, std::span<char> buffer) const {
  if (buffer.empty()) return {};
  if (offset > size_ || buffer.size() > size_ - offset) return Fail("it ends too early");
  return source_->ReadAt(start_ + offset, buffer);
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
