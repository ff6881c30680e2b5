#include "base/archive/deflated_member.h"

#include <utility>

namespace modellint {

DeflatedMember::DeflatedMember(std::string name, File packed, Target target)
    : name_(std::move(name)), packed_(std::move(packed)), target_(std::move(target)) {}

Status DeflatedMember::ReadAt(uint64_t offset, std::span<char> buffer) const {
  if (const auto fault = UnpackTo(offset + buffer.size())) return Fail("its archive {}", fault->predicate);
  return target_.spool->ReadAt(target_.range.offset + offset, buffer);
}

Result<uint32_t, ArchiveFault> DeflatedMember::Checksum() const {
  if (auto fault = UnpackTo(target_.range.size)) return *fault;
  const std::scoped_lock lock(mutex_);
  return crc_;
}

std::optional<ArchiveFault> DeflatedMember::UnpackTo(uint64_t end) const {
  if (IsReady(end)) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  const bool is_first_look = ready_ == 0;
  while (!fault_ && !IsReady(end)) {
    if (!inflater_) {
      inflater_ = std::make_unique<Inflater>(packed_, Inflater::Wrapper::kNone);
      inflated_ = 0;
    }
    fault_ = UnpackMore(*inflater_);
  }
  // An inflater is large, and of many members only the first bytes are ever read.
  if (fault_ || is_first_look || ready_ == target_.range.size) inflater_.reset();
  return IsReady(end) ? std::nullopt : fault_;
}

std::optional<ArchiveFault> DeflatedMember::UnpackMore(Inflater& inflater) const {
  const auto next = inflater.Next();
  if (!next && next.error().kind == InflateFault::Kind::kUnreadable) return CannotRead(next.error().cause);
  if (!next || next->empty()) {
    return ArchiveFault{ArchiveFault::Kind::kDamaged,
                        fmt::format("is damaged: the compressed data of '{}' cannot be unpacked", name_), name_};
  }
  const uint64_t start = std::exchange(inflated_, inflated_ + next->size());
  if (inflated_ <= ready_) return std::nullopt;
  const std::string_view fresh = next->substr(ready_ - start, target_.range.size - ready_);
  const Status written = target_.spool->WriteAt(target_.range.offset + ready_, fresh);
  if (!written) return CannotRead(written.error());
  crc_ = ExtendCrc32(crc_, fresh);
  ready_ += fresh.size();
  return std::nullopt;
}

}  // namespace modellint
