#include "base/file_window.h"

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <utility>

namespace modellint {

struct FileWindow::Buffer {
  std::unique_ptr<Buffer> next_spare;
  alignas(64) std::array<char, kBytes> bytes;
};

std::unique_ptr<FileWindow::Buffer>& FileWindow::SpareBuffer() {
  thread_local std::unique_ptr<Buffer> first;
  return first;
}

FileWindow::FileWindow(const File& file, uint64_t end) : file_(file), end_(end), buffer_(std::move(SpareBuffer())) {
  // Not zeroed: a small model then touches only the pages that it needs.
  if (!buffer_) buffer_ = std::make_unique_for_overwrite<Buffer>();
  SpareBuffer() = std::move(buffer_->next_spare);
}

FileWindow::~FileWindow() {
  buffer_->next_spare = std::move(SpareBuffer());
  SpareBuffer() = std::move(buffer_);
}

std::string_view FileWindow::At(uint64_t offset, uint64_t count) {
  if (error_ || count == 0) return {};
  count = std::min<uint64_t>(count, kBytes);
  if (offset < start_ || offset + count > start_ + held_.size()) {
    const std::span<char> buffer = std::span(buffer_->bytes).first(std::min<uint64_t>(kBytes, end_ - offset));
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
