#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "base/file.h"
#include "base/result.h"

namespace modellint {

// What one thread takes on at a time: enough to hide the cost of handing it out, and a multiple of every element size.
inline constexpr uint64_t kBytesPerTask = uint64_t{4} << 20U;

// Reads part of a file front to back through a buffer that stays in the processor's cache, so that every pass over the
// bytes but the first is nearly free. Small neighbouring runs share one read. Each window has a buffer of its own,
// which it leaves to the thread's next window.
class FileWindow {
 public:
  static constexpr size_t kBytes = size_t{256} << 10U;

  // Nothing at or past `end` is read or may be asked for.
  FileWindow(const File& file, uint64_t end);
  FileWindow(const FileWindow&) = delete;
  FileWindow& operator=(const FileWindow&) = delete;
  ~FileWindow();

  // The `count` bytes at `offset`, or the first kBytes of them, until the next call. Empty once a read has failed.
  std::string_view At(uint64_t offset, uint64_t count);

  // Hands the run to `use` in parts.
  template <typename Use>
  void ForEachPart(uint64_t offset, uint64_t count, Use use) {
    while (count > 0 && !error_) {
      const std::string_view part = At(offset, count);
      use(part);
      offset += part.size();
      count -= part.size();
    }
  }

  const std::optional<Error>& error() const { return error_; }

 private:
  struct Buffer;

  // The first of the buffers that this thread has used and no window holds.
  static std::unique_ptr<Buffer>& SpareBuffer();

  const File& file_;
  uint64_t end_;
  std::unique_ptr<Buffer> buffer_;
  uint64_t start_ = 0;
  std::string_view held_;
  std::optional<Error> error_;
};

}  // namespace modellint
