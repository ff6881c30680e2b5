#include "formats/tensorflow/checkpoint/string_checksum.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <string_view>

#include "base/byte_reader.h"
#include "base/crc32c.h"

namespace modellint {
namespace {

// Walks a tensor's bytes with a running checksum.
class FrameWalk {
 public:
  FrameWalk(const StoredTensor& tensor, bool big_endian, FileWindow& window)
      : window_(window),
        offset_(static_cast<uint64_t>(tensor.offset)),
        left_(static_cast<uint64_t>(tensor.size)),
        big_endian_(big_endian) {}

  uint64_t left() const { return left_; }
  uint32_t crc() const { return crc_; }

  // Takes a varint of at most the bytes left, and feeds it to the checksum as a number of at least `width` bytes.
  std::optional<uint64_t> TakeLength(size_t width) {
    const std::string_view bytes = window_.At(offset_, std::min<uint64_t>(left_, ByteReader::kMaxVarintBytes));
    ByteReader reader(bytes);
    const auto length = reader.Varint();
    Skip(bytes.size() - reader.rest().size());
    if (!length || *length > left_) return std::nullopt;
    if (*length > std::numeric_limits<uint32_t>::max()) width = sizeof(uint64_t);
    crc_ = ExtendCrc32c(crc_, Encode(*length, width));
    return length;
  }

  void TakeBytes(uint64_t count) {
    window_.ForEachPart(offset_, count, [this](std::string_view part) { crc_ = ExtendCrc32c(crc_, part); });
    Skip(count);
  }

  // Whether the masked checksum so far comes next.
  bool TakeChecksum() {
    if (left_ < sizeof(uint32_t)) return false;
    const std::string_view expected = Encode(MaskCrc32c(crc_), sizeof(uint32_t));
    if (window_.At(offset_, sizeof(uint32_t)) != expected) return false;
    TakeBytes(sizeof(uint32_t));
    return true;
  }

 private:
  void Skip(uint64_t count) {
    offset_ += count;
    left_ -= count;
  }

  std::string_view Encode(uint64_t value, size_t width) {
    for (size_t i = 0; i < width; ++i) encoded_[big_endian_ ? width - 1 - i : i] = static_cast<char>(value >> (8 * i));
    return {encoded_.data(), width};
  }

  FileWindow& window_;
  uint64_t offset_;
  uint64_t left_;
  bool big_endian_;
  uint32_t crc_ = 0;
  std::array<char, sizeof(uint64_t)> encoded_{};
};

// All lengths, their checksum, then all the bytes.
bool WalkStrings(int64_t elements, FrameWalk& walk) {
  uint64_t total = 0;
  for (int64_t i = 0; i < elements; ++i) {
    const auto length = walk.TakeLength(sizeof(uint32_t));
    if (!length) return false;
    total += *length;
    if (total > walk.left()) return false;
  }
  if (!walk.TakeChecksum() || total != walk.left()) return false;
  walk.TakeBytes(total);
  return true;
}

// For each element its length, its bytes and the checksum so far.
bool WalkVariants(int64_t elements, FrameWalk& walk) {
  for (int64_t i = 0; i < elements; ++i) {
    const auto length = walk.TakeLength(sizeof(uint64_t));
    if (!length) return false;
    walk.TakeBytes(*length);
    if (!walk.TakeChecksum()) return false;
  }
  return walk.left() == 0;
}

}  // namespace

std::optional<uint32_t> StringChecksum(const StoredTensor& tensor, bool big_endian, FileWindow& window) {
  FrameWalk walk(tensor, big_endian, window);
  const int64_t elements = ElementCount(tensor.dims).value_or(0);
  const bool framed =
      tensor.dtype == tensorflow::DT_STRING ? WalkStrings(elements, walk) : WalkVariants(elements, walk);
  if (!framed || window.error()) return std::nullopt;
  return walk.crc();
}

}  // namespace modellint
