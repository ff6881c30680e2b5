#include "base/file_window.h"

#include <algorithm>
#include <array>
#include <memory>
#include <span>

namespace modellint {
namespace {

struct alignas(64) WindowBuffer {
  std::array<char, FileWindow::kBytes> bytes;
};

std::span<char> ThreadWindowBuffer() {
  // Not zeroed: a small model then touches only the pages that it needs.
  thread_local const auto buffer = std::make_unique_for_overwrite<WindowBuffer>();
  return buffer->bytes;
}

}  // namespace

std::string_view FileWindow::At(uint64_t offset, uint64_t count) {
  if (error_ || count == 0) return {};
  count = std::min<uint64_t>(count, kBytes);
  if (offset < start_ || offset + count > start_ + held_.size()) {
    const std::span<char> buffer = ThreadWindowBuffer().first(std::min<uint64_t>(kBytes, end_ - offset));
    if (const Status read = file_.ReadAt(offset, buffer); !read) {
      error_ = read.error();
      return {};
    }
    start_ = offset;
    held_ = {buffer.data(), buffer.size()};
  }
  return held_.substr(offset - start_, count);
}

}  // namespace modellint
