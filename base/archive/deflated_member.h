#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/archive/archive_fault.h"
#include "base/archive/inflater.h"
#include "base/archive/spool.h"

namespace modellint {

// A compressed member of a zip, unpacked into its own range of a spool as far as it is read.
class DeflatedMember final : public ByteSource {
 public:
  struct Target {
    std::shared_ptr<Spool> spool;
    FileRange range;
    std::shared_ptr<UnpackAllowance> allowance;
  };

  DeflatedMember(std::string name, File packed, Target target);

  Status ReadAt(uint64_t offset, std::span<char> buffer) const override;
  bool IsReady(uint64_t end) const override { return end <= ready_; }
  std::shared_ptr<UnpackAllowance> allowance() const override { return target_.allowance; }

  // Unpacks the rest.
  Result<uint32_t, ArchiveFault> Checksum() const;

 private:
  std::optional<ArchiveFault> UnpackTo(uint64_t end) const;
  std::optional<ArchiveFault> UnpackMore(Inflater& inflater) const;

  std::string name_;
  File packed_;
  Target target_;
  mutable std::atomic<uint64_t> ready_ = 0;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<Inflater> inflater_;
  mutable uint64_t inflated_ = 0;  // Less than `ready_` while a new inflater catches up.
  mutable uint32_t crc_ = 0;
  mutable std::optional<ArchiveFault> fault_;
};

}  // namespace modellint
