#include "formats/tensorflow/checkpoint/sorted_table.h"

#include <cstdint>
#include <optional>
#include <utility>

#include <snappy.h>

#include "base/byte_reader.h"
#include "base/crc32c.h"
#include "base/file_window.h"
#include "base/text.h"

namespace modellint {
namespace {

constexpr size_t kTableFooterBytes = 48;
constexpr size_t kBlockTrailerBytes = 5;
constexpr std::string_view kTableFooterMagic = "\x57\xFB\x80\x8B\x24\x75\x47\xDB";

struct BlockHandle {
  uint64_t offset = 0;
  uint64_t size = 0;
};

std::optional<BlockHandle> TakeBlockHandle(ByteReader& reader) {
  const auto offset = reader.Varint();
  const auto size = reader.Varint();
  if (!offset || !size) return std::nullopt;
  return BlockHandle{*offset, *size};
}

TableError BlockError(const BlockHandle& block, std::string_view predicate) {
  return {fmt::format("the block at byte {} {}", block.offset, predicate)};
}

// Steps through the rows of one block.
class BlockRows {
 public:
  // `left_out` bytes at the end of the last row's value are not in `content`.
  explicit BlockRows(std::string_view content, uint64_t left_out = 0)
      : left_out_(left_out), key_budget_((content.size() + left_out) * kMaxKeyExpansion) {
    if (content.size() < sizeof(uint32_t)) return;
    content.remove_suffix(sizeof(uint32_t));
    const uint64_t restarts = ByteReader({content.data() + content.size(), 4}).Fixed<uint32_t>().value_or(0);
    if (restarts > content.size() / sizeof(uint32_t)) return;
    size_ = content.size() - restarts * sizeof(uint32_t);
    rows_ = ByteReader(content.substr(0, size_));
    restarts_ = ByteReader(content.substr(size_));
    next_restart_ = restarts_.Fixed<uint32_t>();
    if (size_ == 0 || next_restart_ == 0U) problem_ = {};
  }

  // False at the end, and at a problem.
  bool Next() {
    if (!problem_.empty()) return false;
    if (rows_.empty()) return size_ > 0 && next_restart_ && Refuse("has a restart point that is no row");
    const bool restart = next_restart_ == size_ - rows_.rest().size();
    if (restart) next_restart_ = restarts_.Fixed<uint32_t>();
    const auto shared = rows_.Varint();
    const auto fresh_size = rows_.Varint();
    const auto value_size = rows_.Varint();
    if (!shared || !fresh_size || !value_size || *shared > (restart ? 0 : key_.size())) return Refuse(kUndecodable);
    const auto fresh = rows_.Bytes(*fresh_size);
    is_cut_ = left_out_ > 0 && *value_size == rows_.rest().size() + left_out_;
    const auto value = rows_.Bytes(*value_size - (is_cut_ ? left_out_ : 0));
    if (!fresh || !value) return Refuse(kUndecodable);
    if (started_ && *fresh <= std::string_view(key_).substr(*shared)) return Refuse("has keys that are out of order");
    key_.resize(*shared);
    key_ += *fresh;
    if (key_.size() > key_budget_) return Refuse("has keys that expand past the limit of 64 times its size");
    key_budget_ -= key_.size();
    value_ = *value;
    started_ = true;
    return true;
  }

  const std::string& key() const { return key_; }
  std::string_view value() const { return value_; }
  // Whether the value goes on in the bytes that were left out.
  bool is_cut() const { return is_cut_; }
  std::string_view problem() const { return problem_; }

 private:
  static constexpr std::string_view kUndecodable = "cannot be decoded";

  bool Refuse(std::string_view problem) {
    problem_ = problem;
    return false;
  }

  ByteReader rows_{{}};
  ByteReader restarts_{{}};
  std::optional<uint32_t> next_restart_;
  size_t size_ = 0;
  uint64_t left_out_;
  size_t key_budget_;
  bool is_cut_ = false;
  bool started_ = false;
  std::string key_;
  std::string_view value_;
  std::string_view problem_ = kUndecodable;
};

class TableReader {
 public:
  TableReader(const File& file, const RowVisitor& visit, const LargeRowVisitor& visit_large)
      : file_(file), visit_(visit), visit_large_(visit_large) {}

  TableStatus Read(std::string_view from) {
    const auto index = ReadFooter();
    if (!index) return index.error();
    const auto content = ReadBlock(*index);
    if (!content) return content.error();
    const std::string index_content(*content);
    BlockRows rows(index_content);
    uint64_t next_offset = 0;
    while (!stopped_ && rows.Next()) {
      if (rows.key() < from) continue;
      ByteReader value(rows.value());
      const auto block = TakeBlockHandle(value);
      if (!block) return BlockError(*index, "lists a block that cannot be decoded");
      if (block->offset < next_offset) return BlockError(*block, "overlaps the one before it");
      if (auto status = VisitBlock(*block, rows.key()); !status) return status;
      next_offset = block->offset + block->size;
    }
    if (!rows.problem().empty()) return BlockError(*index, rows.problem());
    return {};
  }

 private:
  // Gives the handle of the index block.
  Result<BlockHandle, TableError> ReadFooter() {
    if (file_.size() < kTableFooterBytes) {
      return TableError{fmt::format("it has only {}, and its footer alone takes {}",
                                    Counted(static_cast<int64_t>(file_.size()), "byte"), kTableFooterBytes)};
    }
    const auto footer = file_.Read(file_.size() - kTableFooterBytes, kTableFooterBytes);
    if (!footer) return TableError{footer.error().message, true};
    if (!footer->ends_with(kTableFooterMagic)) {
      return TableError{"it does not end with a checkpoint table's magic number, so it was cut off or overwritten"};
    }
    ByteReader reader(*footer);
    const auto meta_index = TakeBlockHandle(reader);
    const auto index = TakeBlockHandle(reader);
    if (!meta_index || !index) return TableError{"its footer cannot be decoded"};
    if (const auto unused = ReadBlock(*meta_index); !unused) return unused.error();
    return *index;
  }

  bool Fits(const BlockHandle& block) const {
    const uint64_t end = file_.size() - kTableFooterBytes;
    return block.offset <= end && block.size <= end - block.offset &&
           end - block.offset - block.size >= kBlockTrailerBytes;
  }

  // Reads the start and the end of a plain block that ends in one long row, and gives how many bytes lie between them.
  // 0 for any other block, which has to be read whole.
  Result<uint64_t, TableError> ReadAroundLargeRow(const BlockHandle& block) {
    constexpr size_t kPartBytes = kLargestHeldBlock / 2;
    if (!visit_large_ || block.size <= kLargestHeldBlock || !Fits(block)) return uint64_t{0};
    const Result<std::string> head = file_.Read(block.offset, kPartBytes);
    const Result<std::string> tail =
        file_.Read(block.offset + block.size - kPartBytes, kPartBytes + kBlockTrailerBytes);
    if (!head || !tail) return TableError{(head ? tail : head).error().message, true};

    FileWindow window(file_, block.offset + block.size + 1);
    uint32_t crc = 0;
    window.ForEachPart(block.offset, block.size + 1, [&](std::string_view part) { crc = ExtendCrc32c(crc, part); });
    if (window.error()) return TableError{window.error()->message, true};
    if (ByteReader(std::string_view(*tail).substr(kPartBytes + 1)).Fixed<uint32_t>() != MaskCrc32c(crc))
      return BlockError(block, "fails its checksum");

    stored_ = *head + tail->substr(0, kPartBytes);
    const uint64_t left_out = block.size - stored_.size();
    BlockRows rows(stored_, left_out);
    while (rows.Next() && !rows.is_cut()) {
    }
    const bool spans_the_gap = rows.problem().empty() && rows.is_cut() &&
                               rows.value().data() <= stored_.data() + kPartBytes &&
                               rows.value().data() + rows.value().size() >= stored_.data() + kPartBytes;
    return (*tail)[kPartBytes] == 0 && spans_the_gap ? left_out : 0;
  }

  // The view lasts until the next call.
  Result<std::string_view, TableError> ReadBlock(const BlockHandle& block) {
    if (!Fits(block)) {
      return BlockError(block, fmt::format("claims {} bytes, but the blocks end at byte {}", block.size,
                                           file_.size() - kTableFooterBytes));
    }
    stored_.resize(block.size + kBlockTrailerBytes);
    if (const Status read = file_.ReadAt(block.offset, stored_); !read) return TableError{read.error().message, true};
    const std::string_view stored = stored_;
    if (ByteReader(stored.substr(block.size + 1)).Fixed<uint32_t>() !=
        MaskCrc32c(Crc32c(stored.substr(0, block.size + 1)))) {
      return BlockError(block, "fails its checksum");
    }
    const auto type = static_cast<uint8_t>(stored[block.size]);
    if (type == 0) return stored.substr(0, block.size);
    if (type != 1) return BlockError(block, fmt::format("has the unknown compression type {}", type));
    // Validating first proves the plain length before it is allocated.
    if (!snappy::IsValidCompressedBuffer(stored.data(), block.size) ||
        !snappy::Uncompress(stored.data(), block.size, &plain_)) {
      return BlockError(block, "is no valid Snappy data");
    }
    return std::string_view(plain_);
  }

  // TensorFlow finds a key by the separators, so each must lie between its block's keys and the next block's.
  TableStatus VisitBlock(const BlockHandle& block, const std::string& separator) {
    const auto left_out = ReadAroundLargeRow(block);
    if (!left_out) return left_out.error();
    const auto content = *left_out > 0 ? std::string_view(stored_) : ReadBlock(block);
    if (!content) return content.error();
    BlockRows rows(*content, *left_out);
    bool first = true;
    while (!stopped_ && rows.Next()) {
      if (std::exchange(first, false) && last_separator_ && rows.key() <= *last_separator_) {
        return BlockError(block, "has keys that are out of order");
      }
      const FileRange value{block.offset + static_cast<uint64_t>(rows.value().data() - content->data()),
                            rows.value().size() + *left_out};
      stopped_ = rows.is_cut() ? !visit_large_(rows.key(), file_.Part(file_.path(), value))
                               : !visit_(rows.key(), rows.value());
    }
    if (!rows.problem().empty()) return BlockError(block, rows.problem());
    if (rows.key() > separator) return BlockError(block, "has keys that are out of order");
    last_separator_ = separator;
    return {};
  }

  const File& file_;
  const RowVisitor& visit_;
  const LargeRowVisitor& visit_large_;
  std::string stored_;
  std::string plain_;
  std::optional<std::string> last_separator_;
  bool stopped_ = false;
};

}  // namespace

TableStatus ReadTable(const File& file, const RowVisitor& visit, std::string_view from,
                      const LargeRowVisitor& visit_large) {
  return TableReader(file, visit, visit_large).Read(from);
}

}  // namespace modellint
