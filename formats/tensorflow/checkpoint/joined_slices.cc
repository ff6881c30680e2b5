#include "formats/tensorflow/checkpoint/joined_slices.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

namespace modellint {
namespace {

class JoinedSlices final : public ByteSource {
 public:
  JoinedSlices(const StoredTensor& tensor, SliceOpener open)
      : tensor_(tensor), open_(std::move(open)), width_(ByteWidth(tensor.dtype)), strides_(tensor.dims.size(), 1) {
    for (size_t axis = strides_.size(); axis-- > 1;) strides_[axis - 1] = strides_[axis] * tensor.dims[axis];
  }

  Status ReadAt(uint64_t offset, std::span<char> buffer) const override {
    const int64_t begin = static_cast<int64_t>(offset) / width_;
    const int64_t end = begin + std::ssize(buffer) / width_;
    for (const StoredSlice& slice : tensor_.slices) {
      // A slice keeps the order of the whole, so its share of any range is a range of its own.
      const int64_t first = CountBefore(slice, begin);
      const int64_t last = CountBefore(slice, end);
      if (first == last) continue;
      const Result<File> piece = open_(slice);
      if (!piece) return piece.error();
      std::string bytes(static_cast<size_t>((last - first) * width_), '\0');
      if (const Status read = piece->ReadAt(first * width_, bytes); !read) return read.error();
      const int64_t row = RowLength(slice);
      for (int64_t at = first, count = 0; at < last; at += count) {
        count = std::min(row - at % row, last - at);
        bytes.copy(&buffer[(PositionOf(slice, at) - begin) * width_], count * width_, (at - first) * width_);
      }
    }
    return {};
  }

 private:
  // How many of the slice's elements lie before this position in the whole.
  int64_t CountBefore(const StoredSlice& slice, int64_t position) const {
    int64_t count = 0;
    bool is_inside = true;
    for (size_t axis = 0; axis < strides_.size(); ++axis) {
      const int64_t length = slice.piece->dims[axis];
      const int64_t index = position / strides_[axis] - slice.extents[axis].start;
      position %= strides_[axis];
      count = count * length + (is_inside ? std::clamp<int64_t>(index, 0, length) : 0);
      is_inside = is_inside && index >= 0 && index < length;
    }
    return strides_.empty() ? position : count;
  }

  int64_t PositionOf(const StoredSlice& slice, int64_t in_slice) const {
    int64_t position = 0;
    for (size_t axis = strides_.size(); axis-- > 0;) {
      position += (slice.extents[axis].start + in_slice % slice.piece->dims[axis]) * strides_[axis];
      in_slice /= slice.piece->dims[axis];
    }
    return position;
  }

  // How many of its elements at a time are neighbours in the whole too.
  int64_t RowLength(const StoredSlice& slice) const {
    int64_t length = 1;
    for (size_t axis = strides_.size(); axis-- > 0;) {
      length *= slice.piece->dims[axis];
      if (slice.piece->dims[axis] != tensor_.dims[axis]) break;
    }
    return length;
  }

  const StoredTensor& tensor_;
  SliceOpener open_;
  int64_t width_;
  std::vector<int64_t> strides_;
};

}  // namespace

File JoinSlices(const StoredTensor& tensor, SliceOpener open) {
  const auto size = static_cast<uint64_t>(ElementCount(tensor.dims).value_or(0)) * ByteWidth(tensor.dtype);
  return {"", std::make_shared<JoinedSlices>(tensor, std::move(open)), {0, size}};
}

}  // namespace modellint
