#include "base/archive/sparse_member.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

namespace modellint {
namespace {

struct SparsePiece {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t stored_at = 0;
};

class SparseSource final : public ByteSource {
 public:
  SparseSource(File stored, std::vector<SparsePiece> pieces) : stored_(std::move(stored)), pieces_(std::move(pieces)) {}

  Status ReadAt(uint64_t offset, std::span<char> buffer) const override {
    std::ranges::fill(buffer, '\0');
    const uint64_t end = offset + buffer.size();
    auto piece = std::ranges::upper_bound(pieces_, offset, {}, &SparsePiece::end);
    for (; piece != pieces_.end() && piece->start < end; ++piece) {
      const uint64_t from = std::max(offset, piece->start);
      const std::span<char> part = buffer.subspan(from - offset, std::min(end, piece->end) - from);
      if (Status read = stored_.ReadAt(piece->stored_at + (from - piece->start), part); !read) return read;
    }
    return {};
  }

  bool IsReady(uint64_t /*end*/) const override { return stored_.IsReady(stored_.size()); }
  std::shared_ptr<UnpackAllowance> allowance() const override { return stored_.allowance(); }

 private:
  File stored_;
  std::vector<SparsePiece> pieces_;
};

}  // namespace

std::optional<File> SparseMember(const File& stored, std::span<const FileRange> ranges, uint64_t size) {
  std::vector<SparsePiece> pieces;
  uint64_t stored_at = 0;
  for (const FileRange& range : ranges) {
    const bool is_in_order = range.offset >= (pieces.empty() ? 0 : pieces.back().end);
    if (!is_in_order || range.offset > size || range.size > std::min(size - range.offset, stored.size() - stored_at))
      return std::nullopt;
    pieces.push_back({range.offset, range.offset + range.size, stored_at});
    stored_at += range.size;
  }
  return File(stored.path(), std::make_shared<SparseSource>(stored, std::move(pieces)), {0, size});
}

}  // namespace modellint
