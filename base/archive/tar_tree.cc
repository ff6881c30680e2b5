#include "base/archive/tar_tree.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include <archive.h>
#include <archive_entry.h>

#include "base/archive/gzip_stream.h"
#include "base/archive/sparse_member.h"
#include "base/text.h"

namespace modellint {
namespace {

constexpr uint64_t kTarBlockBytes = 512;

// Where a member's bytes are in the tar.
struct TarContent {
  FileRange stored{};
  std::vector<FileRange> sparse{};  // Empty unless it has holes.
};

class TarTree final : public MemberTree {
 public:
  TarTree(const File& tar, std::string real_path, std::vector<TarContent> contents)
      : MemberTree(tar.path(), std::move(real_path)), tar_(tar), contents_(std::move(contents)) {}

  using MemberTree::SetMembers;
  // A tar has no checksum of its members.
  std::optional<ArchiveFault> Verify(std::span<const std::string> /*paths*/) const override { return std::nullopt; }

 private:
  Result<File> OpenMember(size_t index, const std::string& path) const override {
    const TarContent& content = contents_[index];
    const File stored = tar_.Part(path, content.stored);
    if (content.sparse.empty()) return stored;
    const std::optional<File> whole = SparseMember(stored, content.sparse, members()[index].size);
    return whole ? Result<File>(*whole) : Fail("its archive is damaged: the map of its holes does not fit it");
  }

  File tar_;
  std::vector<TarContent> contents_;
};

// The bytes of a tar, plain or gzipped, as libarchive asks for them.
class TarInput {
 public:
  explicit TarInput(const File& file) : bytes_(file) {}

  Status StartGzip() {
    const auto spool = Spool::Create();
    if (!spool) return spool.error();
    bytes_ = gzip_.emplace(bytes_, *spool).unpacked();
    return {};
  }

  // Whether the tar has this many bytes. If not, fault() may say why.
  bool Reaches(uint64_t end) {
    if (gzip_ && end > bytes_.size()) {
      fault_ = gzip_->UnpackTo(end);
      bytes_ = gzip_->unpacked();
    }
    return end <= bytes_.size();
  }

  // Unpacks to the end of the stream, or this much more.
  const std::optional<ArchiveFault>& Drain(uint64_t most_bytes) {
    if (!fault_) Reaches(bytes_.size() + most_bytes);
    return fault_;
  }

  const File& bytes() const { return bytes_; }
  bool is_gzip() const { return gzip_.has_value(); }
  bool has_run_out() const { return has_run_out_; }
  const std::optional<ArchiveFault>& fault() const { return fault_; }

  static la_ssize_t Read(archive* /*reader*/, void* self, const void** out) {
    TarInput& input = *static_cast<TarInput*>(self);
    input.has_run_out_ = !input.Reaches(input.position_ + 1);
    if (input.has_run_out_) return 0;
    const size_t count = std::min<uint64_t>(input.buffer_.size(), input.bytes_.size() - input.position_);
    if (const Status read = input.bytes_.ReadAt(input.position_, {input.buffer_.data(), count}); !read) {
      input.fault_ = CannotRead(read.error());
      return ARCHIVE_FATAL;
    }
    input.position_ += count;
    *out = input.buffer_.data();
    return static_cast<la_ssize_t>(count);
  }

  static la_int64_t Skip(archive* /*reader*/, void* self, la_int64_t count) {
    TarInput& input = *static_cast<TarInput*>(self);
    const uint64_t skipped = std::min(static_cast<uint64_t>(count), input.bytes_.size() - input.position_);
    input.position_ += skipped;
    return static_cast<la_int64_t>(skipped);
  }

 private:
  File bytes_;
  std::optional<GzipStream> gzip_;
  uint64_t position_ = 0;
  bool has_run_out_ = false;
  std::optional<ArchiveFault> fault_;
  std::array<char, 8 * kTarBlockBytes> buffer_{};
};

ArchiveMember TarMemberOf(archive_entry* entry) {
  using Kind = ArchiveMember::Kind;
  const auto text = [](const char* bytes) { return std::string(bytes == nullptr ? "" : bytes); };
  std::string name = text(archive_entry_pathname(entry));
  if (const char* target = archive_entry_hardlink(entry)) return {std::move(name), Kind::kHardLink, 0, target};
  switch (archive_entry_filetype(entry)) {
    case AE_IFREG:
      return {std::move(name), Kind::kFile, static_cast<uint64_t>(std::max<la_int64_t>(archive_entry_size(entry), 0))};
    case AE_IFDIR:
      return {std::move(name), Kind::kFolder};
    case AE_IFLNK:
      return {std::move(name), Kind::kSymbolicLink, 0, text(archive_entry_symlink(entry))};
    default:
      return {std::move(name), Kind::kOther};
  }
}

TarContent TarContentOf(archive_entry* entry, uint64_t offset, uint64_t size) {
  if (archive_entry_sparse_reset(entry) == 0) return {{offset, size}};
  TarContent content{{offset, 0}};
  la_int64_t start = 0;
  la_int64_t count = 0;
  while (archive_entry_sparse_next(entry, &start, &count) == ARCHIVE_OK) {
    content.sparse.push_back({static_cast<uint64_t>(start), static_cast<uint64_t>(count)});
    content.stored.size = std::min(size, content.stored.size + static_cast<uint64_t>(count));
  }
  return content;
}

class TarLister {
 public:
  TarLister(const File& file, const TarWatcher& watcher)
      : file_(file), watcher_(watcher), allowance_(UnpackAllowance::For(file)), input_(file) {}

  Result<std::unique_ptr<MemberTree>, ArchiveFault> List(std::string real_path) {
    if (StartsLikeGzip(file_)) {
      if (const Status started = input_.StartGzip(); !started) return CannotRead(started.error());
    }
    // Only the tar reader is named, so that a static build links none of libarchive's other libraries.
    archive_read_support_format_tar(reader_.get());
    int code = archive_read_open2(reader_.get(), &input_, nullptr, TarInput::Read, TarInput::Skip, nullptr);
    while (code == ARCHIVE_OK || code == ARCHIVE_WARN) {  // It warns of names that the C locale lacks, and keeps them.
      archive_entry* entry = nullptr;
      code = archive_read_next_header(reader_.get(), &entry);
      if (code != ARCHIVE_OK && code != ARCHIVE_WARN) break;
      const auto goes_on = Add(entry);
      if (!goes_on) return goes_on.error();
      if (!*goes_on) return std::unique_ptr<MemberTree>();
    }
    if (code != ARCHIVE_EOF) return WhyStopped();
    if (const auto& fault = input_.Drain(UINT64_MAX / 2)) return *fault;
    if (auto fault = WhyEndIsFalse()) return *fault;
    auto tree = std::make_unique<TarTree>(input_.bytes(), std::move(real_path), std::move(contents_));
    if (auto fault = tree->SetMembers(std::move(members_))) return *fault;
    return std::unique_ptr<MemberTree>(std::move(tree));
  }

 private:
  // Whether to go on.
  Result<bool, ArchiveFault> Add(archive_entry* entry) {
    if (members_.size() == kMaxArchiveMembers) return TooManyMembers();
    const ArchiveMember& member = members_.emplace_back(TarMemberOf(entry));
    const auto offset = static_cast<uint64_t>(archive_filter_bytes(reader_.get(), 0));
    const TarContent& content = contents_.emplace_back(TarContentOf(entry, offset, member.size));
    list_bytes_ += member.name.size() + member.link_target.size() + content.sparse.size() * sizeof(FileRange);
    if (std::max(member.name.size(), member.link_target.size()) > kMaxMemberNameBytes ||
        list_bytes_ > kMaxMemberListBytes) {
      return NamesTooLong();
    }
    const uint64_t end = members_end_ = offset + content.stored.size;
    const HeadReader head = [&](uint64_t count) {
      count = std::min(count, content.stored.size);
      input_.Reaches(offset + count);
      const Result<std::string> bytes = input_.bytes().Read(offset, count);
      return bytes ? *bytes : "";
    };
    if (watcher_ && !watcher_(member, input_.is_gzip() ? end : 0, head)) return false;
    if (!allowance_->Take(member.size - content.stored.size)) return allowance_->Refusal();
    if (input_.Reaches(end)) return true;
    return input_.fault().value_or(ArchiveFault{ArchiveFault::Kind::kTruncated,
                                                fmt::format("is cut short: the tar ends inside '{}'", member.name),
                                                member.name});
  }

  // Zeros end a tar, so those that a crash leaves in the place of a header hide the rest. Other bytes after a whole
  // end, such as a signature, are no fault.
  std::optional<ArchiveFault> WhyEndIsFalse() const {
    constexpr uint64_t kLargestPadding = uint64_t{1} << 20U;
    const uint64_t start = (members_end_ + kTarBlockBytes - 1) / kTarBlockBytes * kTarBlockBytes;
    const Result<std::string> rest = input_.bytes().Read(start, 2 * kLargestPadding);
    if (!rest) return CannotRead(rest.error());
    const size_t data = rest->find_first_not_of('\0');
    // libarchive passes over headers that describe no member, such as the comment of `git archive`.
    if (data == 0) return std::nullopt;
    if (data >= 2 * kTarBlockBytes && rest->size() <= kLargestPadding && !Contains(*rest, "ustar")) return std::nullopt;
    if (data == std::string::npos && !members_.empty()) return std::nullopt;
    const std::string where = members_.empty() ? "at its start" : fmt::format("after '{}'", members_.back().name);
    return ArchiveFault{ArchiveFault::Kind::kDamaged,
                        fmt::format("is damaged: zeros {} end the tar, and the rest is never unpacked", where)};
  }

  ArchiveFault WhyStopped() {
    using Kind = ArchiveFault::Kind;
    // Damage to a gzip stream shows in a header before it shows in the checksum.
    constexpr uint64_t kBytesToFindGzipFault = uint64_t{16} << 20U;
    if (const auto& fault = input_.Drain(kBytesToFindGzipFault)) return *fault;
    if (!members_.empty()) {
      const std::string& last = members_.back().name;
      if (input_.has_run_out()) return {Kind::kTruncated, fmt::format("is cut short: the tar ends after '{}'", last)};
      return {Kind::kDamaged, fmt::format("is damaged: the tar header after '{}' cannot be read", last)};
    }
    if (StartsLikeTar(input_.bytes())) {
      if (input_.has_run_out()) return {Kind::kTruncated, "is cut short: the tar ends inside its first header"};
      return {Kind::kDamaged, "is damaged: its first tar header cannot be read"};
    }
    if (input_.is_gzip()) return {Kind::kNoArchive, "is gzip data that holds no tar archive"};
    return {Kind::kNoArchive, "is not a zip or tar archive"};
  }

  const File& file_;
  const TarWatcher& watcher_;
  std::shared_ptr<UnpackAllowance> allowance_;
  TarInput input_;
  std::unique_ptr<archive, int (*)(archive*)> reader_{archive_read_new(), archive_read_free};
  std::vector<ArchiveMember> members_;
  std::vector<TarContent> contents_;
  uint64_t list_bytes_ = 0;
  uint64_t members_end_ = 0;
};

}  // namespace

bool StartsLikeTar(const File& file) {
  constexpr uint64_t kMagicOffset = 257;
  const Result<std::string> magic = file.Read(kMagicOffset, 5);
  return magic && *magic == "ustar";
}

Result<std::unique_ptr<MemberTree>, ArchiveFault> OpenTar(const File& file, std::string real_path,
                                                          const TarWatcher& watcher) {
  return TarLister(file, watcher).List(std::move(real_path));
}

}  // namespace modellint
