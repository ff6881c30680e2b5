#include "base/archive/spool.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <string>
#include <utility>

#include "base/path.h"
#include "base/text.h"

namespace modellint {
namespace {

constexpr uint64_t kLeastAllowance = uint64_t{1} << 30U;
constexpr uint64_t kMostAllowance = uint64_t{256} << 30U;

Error SpoolError() {
  return Fail("unpacking it into the folder for temporary files (TMPDIR) failed: {}", LastSystemError().message);
}

bool IsAllZeros(std::string_view bytes) {
  return bytes.front() == '\0' && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0;
}

class SourceWithAllowance final : public ByteSource {
 public:
  SourceWithAllowance(File file, std::shared_ptr<UnpackAllowance> shared)
      : file_(std::move(file)), allowance_(std::move(shared)) {}

  Status ReadAt(uint64_t offset, std::span<char> buffer) const override { return file_.ReadAt(offset, buffer); }
  bool IsReady(uint64_t end) const override { return file_.IsReady(end); }
  std::shared_ptr<UnpackAllowance> allowance() const override { return allowance_; }

 private:
  File file_;
  std::shared_ptr<UnpackAllowance> allowance_;
};

}  // namespace

File WithAllowance(File file, std::shared_ptr<UnpackAllowance> allowance) {
  std::string path = file.path();
  const FileRange whole{0, file.size()};
  return {std::move(path), std::make_shared<SourceWithAllowance>(std::move(file), std::move(allowance)), whole};
}

UnpackAllowance::UnpackAllowance(uint64_t packed_bytes)
    : limit_(std::clamp(std::min(packed_bytes, kMostAllowance) * kMostPackingRatio, kLeastAllowance, kMostAllowance)),
      left_(limit_) {}

std::shared_ptr<UnpackAllowance> UnpackAllowance::For(const File& file) {
  std::shared_ptr<UnpackAllowance> outer = file.allowance();
  return outer ? outer : std::make_shared<UnpackAllowance>(file.size());
}

bool UnpackAllowance::Take(uint64_t bytes) {
  for (uint64_t left = left_; bytes <= left;) {
    if (left_.compare_exchange_weak(left, left - bytes)) return true;
  }
  return false;
}

ArchiveFault UnpackAllowance::Refusal() const {
  return {ArchiveFault::Kind::kOverLimit,
          fmt::format("unpacks to more than {}, the limit for a file of its size", HumanBytes(limit_))};
}

Result<std::shared_ptr<Spool>> Spool::Create() {
  const char* folder = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe): nothing changes the environment.
  std::string path = JoinPath(folder != nullptr && *folder != '\0' ? folder : "/tmp", "modellint-XXXXXX");
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) return SpoolError();
  unlink(path.c_str());
  return std::make_shared<Spool>(descriptor);
}

Spool::~Spool() { close(descriptor_); }

Status Spool::WriteAt(uint64_t offset, std::string_view bytes) const {
  if (!bytes.empty() && IsAllZeros(bytes)) return {};
  while (!bytes.empty()) {
    const ssize_t count = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return SpoolError();
    bytes.remove_prefix(static_cast<size_t>(count));
    offset += static_cast<uint64_t>(count);
  }
  return {};
}

Status Spool::ReadAt(uint64_t offset, std::span<char> buffer) const {
  while (!buffer.empty()) {
    const ssize_t count = pread(descriptor_, buffer.data(), buffer.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return SpoolError();
    if (count == 0) break;
    buffer = buffer.subspan(static_cast<size_t>(count));
    offset += static_cast<uint64_t>(count);
  }
  std::ranges::fill(buffer, '\0');  // A hole at the end.
  return {};
}

}  // namespace modellint
