#include "base/inflater.h"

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

Status Inflater::Refill() {
  const uint64_t start = position();
  const size_t count = std::min<uint64_t>(kInflateBufferBytes, packed_.size() - start);
  if (Status read = packed_.ReadAt(start, {state_->in.data(), count}); !read) return read;
  state_->stream.next_in = reinterpret_cast<uint8_t*>(state_->in.data());
  state_->stream.avail_in = static_cast<uint32_t>(count);
  read_ = start + count;
  return {};
}

Result<bool> Inflater::StartNextMember() {
  if (wrapper_ != Wrapper::kGzip) return false;
  inflate_state& stream = state_->stream;
  // ISA-L loses its place in a header that comes in two parts.
  if (stream.avail_in < kInflateBufferBytes / 2 && read_ < packed_.size()) {
    if (const Status filled = Refill(); !filled) return filled.error();
  }
  if (!std::string_view(reinterpret_cast<char*>(stream.next_in), stream.avail_in).starts_with(kGzipMagic)) return false;
  isal_inflate_reset(&stream);
  stream.crc_flag = ISAL_GZIP;
  return true;
}

Result<std::string_view, InflateFault> Inflater::Next() {
  using Kind = InflateFault::Kind;
  inflate_state& stream = state_->stream;
  while (!ended_) {
    if (stream.block_state == ISAL_BLOCK_FINISH) {
      const Result<bool> more = StartNextMember();
      if (!more) return InflateFault{Kind::kUnreadable, more.error()};
      ended_ = !*more;
      continue;
    }
    if (stream.avail_in == 0) {
      if (const Status filled = Refill(); !filled) return InflateFault{Kind::kUnreadable, filled.error()};
    }
    const uint32_t offered = stream.avail_in;
    stream.next_out = reinterpret_cast<uint8_t*>(state_->out.data());
    stream.avail_out = kInflateBufferBytes;
    const int code = isal_inflate(&stream);
    if (code != ISAL_DECOMP_OK) return InflateFault{code == ISAL_INCORRECT_CHECKSUM ? Kind::kChecksum : Kind::kDamaged};
    if (const size_t count = kInflateBufferBytes - stream.avail_out; count > 0) {
      return std::string_view(state_->out.data(), count);
    }
    if (stream.block_state != ISAL_BLOCK_FINISH && stream.avail_in == offered) {
      return InflateFault{offered == 0 ? Kind::kEndsEarly : Kind::kDamaged};
    }
  }
  return std::string_view();
}

bool StartsLikeGzip(const File& file) {
  const Result<std::string> head = file.Read(0, kGzipMagic.size());
  return head && *head == kGzipMagic;
}

uint32_t ExtendCrc32(uint32_t crc, std::string_view bytes) {
  return crc32_gzip_refl(crc, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

}  // namespace modellint
