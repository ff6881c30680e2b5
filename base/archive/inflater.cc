#include "base/archive/inflater.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

namespace modellint {
namespace {

constexpr std::string_view kGzipMagic = "\x1F\x8B";
constexpr size_t kInflateBufferBytes = size_t{256} << 10U;

}  // namespace

struct Inflater::State {
  inflate_state stream;
  std::array<char, kInflateBufferBytes> in;
  std::array<char, kInflateBufferBytes> out;
};

Inflater::Inflater(File packed, Wrapper wrapper)
    : packed_(std::move(packed)), wrapper_(wrapper), state_(std::make_unique_for_overwrite<State>()) {
  isal_inflate_init(&state_->stream);
  state_->stream.crc_flag = wrapper == Wrapper::kGzip ? ISAL_GZIP : ISAL_DEFLATE;
}

Inflater::~Inflater() = default;

uint64_t Inflater::position() const { return read_ - state_->stream.avail_in; }

bool Inflater::Refill() {
  const uint64_t start = position();
  const size_t count = std::min<uint64_t>(kInflateBufferBytes, packed_.size() - start);
  if (const Status read = packed_.ReadAt(start, {state_->in.data(), count}); !read) {
    fault_ = InflateFault{InflateFault::Kind::kUnreadable, read.error()};
    return false;
  }
  state_->stream.next_in = reinterpret_cast<uint8_t*>(state_->in.data());
  state_->stream.avail_in = static_cast<uint32_t>(count);
  read_ = start + count;
  return true;
}

bool Inflater::StartNextMember() {
  if (wrapper_ != Wrapper::kGzip) return false;
  inflate_state& stream = state_->stream;
  // ISA-L loses its place in a header that comes in two parts.
  if (stream.avail_in < kInflateBufferBytes / 2 && read_ < packed_.size() && !Refill()) return false;
  if (!std::string_view(reinterpret_cast<char*>(stream.next_in), stream.avail_in).starts_with(kGzipMagic)) return false;
  isal_inflate_reset(&stream);
  stream.crc_flag = ISAL_GZIP;
  return true;
}

size_t Inflater::InflateSome(std::span<char> buffer) {
  using Kind = InflateFault::Kind;
  inflate_state& stream = state_->stream;
  if (stream.avail_in == 0 && !Refill()) return 0;
  const uint32_t offered = stream.avail_in;
  // No more than the processor's cache holds, since the checksum is a second pass.
  const size_t room = std::min(buffer.size(), kInflateBufferBytes);
  stream.next_out = reinterpret_cast<uint8_t*>(buffer.data());
  stream.avail_out = static_cast<uint32_t>(room);
  const int code = isal_inflate(&stream);
  const size_t count = room - std::min<size_t>(room, stream.avail_out);
  if (code != ISAL_DECOMP_OK) {
    fault_ = InflateFault{code == ISAL_INCORRECT_CHECKSUM ? Kind::kChecksum : Kind::kDamaged};
  } else if (count == 0 && stream.block_state != ISAL_BLOCK_FINISH && stream.avail_in == offered) {
    fault_ = InflateFault{offered == 0 ? Kind::kEndsEarly : Kind::kDamaged};
  }
  return count;
}

size_t Inflater::Fill(std::span<char> buffer) {
  size_t filled = 0;
  while (filled < buffer.size() && !ended_ && !fault_) {
    if (state_->stream.block_state == ISAL_BLOCK_FINISH) {
      ended_ = !StartNextMember();
    } else {
      filled += InflateSome(buffer.subspan(filled));
    }
  }
  return filled;
}

Result<std::string_view, InflateFault> Inflater::Next() {
  const size_t count = Fill(state_->out);
  if (count == 0 && fault_) return *fault_;
  return std::string_view(state_->out.data(), count);
}

bool StartsLikeGzip(const File& file) {
  const Result<std::string> head = file.Read(0, kGzipMagic.size());
  return head && *head == kGzipMagic;
}

uint32_t ExtendCrc32(uint32_t crc, std::string_view bytes) {
  return crc32_gzip_refl(crc, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

}  // namespace modellint
