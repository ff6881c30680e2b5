#include "formats/tflite/tflite_image.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/byte_reader.h"
#include "base/text.h"
#include "tflite_generated.h"

namespace modellint {
namespace {

// Loads an image block by block. The walk to the buffers comes before the verifier, so it trusts nothing: whatever
// it cannot follow is simply loaded.
class TfliteBlockLoader {
 public:
  TfliteBlockLoader(const File& file, std::span<char> image)
      : file_(file), image_(image), settled_((image.size() + kBlockBytes - 1) / kBlockBytes), end_(image.size()) {}

  // Gives the size of the flatbuffer.
  Result<size_t> Load() {
    const std::vector<std::pair<uint64_t, uint64_t>> weights = FindWeights();
    uint64_t skipped_to = 0;
    for (const auto& [start, end] : weights) {
      const uint64_t last = std::min<uint64_t>(end / kBlockBytes, settled_.size());
      for (uint64_t block = std::max(skipped_to, (start + kBlockBytes - 1) / kBlockBytes); block < last; ++block) {
        settled_[block] = true;
      }
      skipped_to = std::max(skipped_to, last);
    }
    for (uint64_t offset = 0; offset < end_; offset += kBlockBytes) LoadBlock(offset / kBlockBytes);
    if (error_) return *error_;
    return end_;
  }

 private:
  static constexpr uint64_t kBlockBytes = 16384;

  void LoadBlock(uint64_t block) {
    if (settled_[block] || error_) return;
    settled_[block] = true;
    const uint64_t offset = block * kBlockBytes;
    const Status read = file_.ReadAt(offset, image_.subspan(offset, std::min(kBlockBytes, image_.size() - offset)));
    if (!read) error_ = read.error();
  }

  // 0 outside the image.
  template <typename Unsigned>
  uint64_t Number(uint64_t offset) {
    if (offset >= image_.size() || image_.size() - offset < sizeof(Unsigned)) return 0;
    LoadBlock(offset / kBlockBytes);
    LoadBlock((offset + sizeof(Unsigned) - 1) / kBlockBytes);
    return ByteReader(std::string_view(&image_[offset], sizeof(Unsigned))).Fixed<Unsigned>().value_or(0);
  }

  uint64_t Follow(uint64_t offset) { return offset + Number<uint32_t>(offset); }

  std::optional<uint64_t> Field(uint64_t table, uint64_t slot) {
    const uint64_t vtable = table - static_cast<uint64_t>(int64_t{static_cast<int32_t>(Number<uint32_t>(table))});
    if (slot >= Number<uint16_t>(vtable)) return std::nullopt;
    const uint64_t offset = Number<uint16_t>(vtable + slot);
    return offset == 0 ? std::nullopt : std::optional(table + offset);
  }

  // Sorted ranges. Also moves the end to the first buffer that is stored after the flatbuffer.
  std::vector<std::pair<uint64_t, uint64_t>> FindWeights() {
    using tflite_tables::Buffer;
    std::vector<std::pair<uint64_t, uint64_t>> weights;
    const auto buffers = Field(Follow(0), tflite_tables::Model::VT_BUFFERS);
    if (!buffers) return weights;
    const uint64_t list = Follow(*buffers);
    const uint64_t list_end = std::min<uint64_t>(list + 4 + 4 * Number<uint32_t>(list), image_.size());
    for (uint64_t entry = list + 4; entry < list_end; entry += 4) {
      const uint64_t buffer = Follow(entry);
      if (const auto data = Field(buffer, Buffer::VT_DATA)) {
        const uint64_t start = Follow(*data) + 4;
        const uint64_t size = Number<uint32_t>(start - 4);
        if (size >= kBlockBytes) weights.emplace_back(start, start + size);
      } else if (const auto offset = Field(buffer, Buffer::VT_OFFSET); offset && Number<uint64_t>(*offset) > 1) {
        end_ = std::min<uint64_t>(end_, Number<uint64_t>(*offset));
      }
    }
    std::ranges::sort(weights);
    return weights;
  }

  const File& file_;
  std::span<char> image_;
  std::vector<bool> settled_;  // By block: loaded, or not to be.
  size_t end_;
  std::optional<Error> error_;
};

}  // namespace

Result<TfliteImage> TfliteImage::Read(const File& file) {
  const size_t size = std::min<uint64_t>(file.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1);
  TfliteImage image;
  // Unlike a vector, calloc leaves fresh pages untouched.
  image.memory_.reset(static_cast<uint8_t*>(std::calloc(size + 1, 1)));
  if (!image.memory_) return Fail("there is not enough memory for {}", HumanBytes(size));
  const Result<size_t> end = TfliteBlockLoader(file, {reinterpret_cast<char*>(image.memory_.get()), size}).Load();
  if (!end) return end.error();
  image.size_ = *end;
  return image;
}

}  // namespace modellint
