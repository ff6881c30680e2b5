#include "base/archive/gzip_stream.h"

#include <algorithm>
#include <utility>

#include "base/parallel.h"

namespace modellint {
namespace {

// Batches grow from the one to the other, so that a look at the first members is cheap.
constexpr uint64_t kLeastGzipBatch = uint64_t{128} << 10U;
constexpr uint64_t kMostGzipBatch = uint64_t{4} << 20U;

ArchiveFault GzipFault(const InflateFault& fault) {
  using Kind = ArchiveFault::Kind;
  switch (fault.kind) {
    case InflateFault::Kind::kEndsEarly:
      return {Kind::kTruncated, "is cut short: its gzip stream ends early"};
    case InflateFault::Kind::kChecksum:
      return {Kind::kChecksum, "is damaged: what it unpacks to does not match gzip's checksum"};
    case InflateFault::Kind::kUnreadable:
      return CannotRead(fault.cause);
    case InflateFault::Kind::kDamaged:
      break;
  }
  return {Kind::kDamaged, "is damaged: its gzip stream cannot be unpacked"};
}

}  // namespace

GzipStream::GzipStream(const File& packed, std::shared_ptr<Spool> spool)
    : path_(packed.path()),
      inflater_(packed, Inflater::Wrapper::kGzip),
      spool_(std::move(spool)),
      allowance_(UnpackAllowance::For(packed)) {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays)
  for (auto& buffer : buffers_) buffer = std::make_unique_for_overwrite<char[]>(kMostGzipBatch);
}

File GzipStream::unpacked() const { return WithAllowance({path_, spool_, {0, written_}}, allowance_); }

// That `end` is past the allowance does not tell: so it is in the first bytes of a large download.
bool GzipStream::IsBomb(uint64_t end) const {
  constexpr uint64_t kBytesToTell = uint64_t{64} << 20U;
  return end - written_ > allowance_->left() &&
         written_ > kBytesToTell + UnpackAllowance::kMostPackingRatio * inflater_.position();
}

void GzipStream::UnpackBatch() {
  const size_t room = std::clamp(written_, kLeastGzipBatch, kMostGzipBatch);
  size_t count = 0;
  Status written;
  // One batch is written while the next is inflated.
  ParallelFor(unwritten_.empty() ? 1 : 2, [&](size_t task) {
    if (task == 0) {
      count = inflater_.Fill({buffers_[0].get(), room});
    } else {
      written = spool_->WriteAt(written_, unwritten_);
    }
  });
  if (!written) {
    fault_ = CannotRead(written.error());
    return;
  }
  written_ += unwritten_.size();
  std::swap(buffers_[0], buffers_[1]);
  unwritten_ = {buffers_[1].get(), count};
  ended_ = count == 0;
  if (ended_ && inflater_.fault()) fault_ = GzipFault(*inflater_.fault());
  if (!allowance_->Take(count)) fault_ = allowance_->Refusal();
}

std::optional<ArchiveFault> GzipStream::UnpackTo(uint64_t end) {
  while (written_ < end && !ended_ && !fault_) {
    if (IsBomb(end)) {
      fault_ = allowance_->Refusal();
    } else {
      UnpackBatch();
    }
  }
  return written_ < end ? fault_ : std::nullopt;
}

}  // namespace modellint
