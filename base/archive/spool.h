#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "base/archive/archive_fault.h"
#include "base/file.h"

namespace modellint {

// How much may still be unpacked from one file on the disk, with all the archives inside it.
class UnpackAllowance {
 public:
  static constexpr uint64_t kMostPackingRatio = 100;

  // 100 times as much, but at least 1 GiB and at most 256 GiB.
  explicit UnpackAllowance(uint64_t packed_bytes);
  // That of the archive which the file came from, or a new one.
  static std::shared_ptr<UnpackAllowance> For(const File& file);

  uint64_t left() const { return left_; }
  // Takes all or nothing.
  bool Take(uint64_t bytes);
  ArchiveFault Refusal() const;

 private:
  uint64_t limit_;
  std::atomic<uint64_t> left_;
};

// The same bytes. All that is unpacked from them, or from a part of them, is taken from this allowance.
File WithAllowance(File file, std::shared_ptr<UnpackAllowance> allowance);

// A file without a name in $TMPDIR or /tmp, which the system frees however the process ends.
class Spool final : public ByteSource {
 public:
  static Result<std::shared_ptr<Spool>> Create();
  explicit Spool(int descriptor) : descriptor_(descriptor) {}
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool() override;

  // Each byte is written at most once, so a run of zeros can be left as a hole.
  Status WriteAt(uint64_t offset, std::string_view bytes) const;
  Status ReadAt(uint64_t offset, std::span<char> buffer) const override;

 private:
  int descriptor_;
};

}  // namespace modellint
