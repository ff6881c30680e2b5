#include "base/archive/zip_tree.h"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include <zlib.h>

#include "base/archive/deflated_member.h"
#include "base/archive/zip_directory.h"
#include "base/file_window.h"
#include "base/parallel.h"

namespace modellint {
namespace {

constexpr uint16_t kZipStored = 0;
constexpr uint16_t kZipDeflated = 8;

// Empty unless some program writes it.
std::string_view UnreadZipMethod(uint16_t method) {
  constexpr auto kMethods = std::to_array<std::pair<uint16_t, std::string_view>>(
      {{9, "Deflate64"}, {12, "bzip2"}, {14, "LZMA"}, {93, "Zstandard"}, {95, "xz"}, {98, "PPMd"}});
  const auto* found = std::ranges::find_if(kMethods, [&](const auto& row) { return row.first == method; });
  return found == kMethods.end() ? "" : found->second;
}

struct ZipContent {
  File file;
  std::shared_ptr<DeflatedMember> deflated{};  // Null for a stored member.
};

// A range of a stored member, or the whole of a compressed one.
struct ZipChecksumTask {
  size_t member = 0;
  const ZipContent* content = nullptr;
  FileRange range{};
  Result<uint32_t, ArchiveFault> crc = 0;

  void Run() {
    if (content->deflated) {
      crc = content->deflated->Checksum();
      return;
    }
    FileWindow window(content->file, range.offset + range.size);
    window.ForEachPart(range.offset, range.size, [&](std::string_view part) { *crc = ExtendCrc32(*crc, part); });
    if (const auto& error = window.error()) crc = CannotRead(*error);
  }
};

class ZipTree final : public MemberTree {
 public:
  ZipTree(const File& file, std::string real_path)
      : MemberTree(file.path(), std::move(real_path)),
        file_(file),
        allowance_(UnpackAllowance::For(file)),
        directory_(file) {}

  std::optional<ArchiveFault> ReadDirectory() {
    auto listed = directory_.Read();
    if (!listed) return listed.error();
    for (size_t i = 0; i < listed->size(); ++i) {
      ArchiveMember& member = (*listed)[i];
      if (member.kind != ArchiveMember::Kind::kSymbolicLink) continue;
      if (member.size > kMaxMemberNameBytes) return NamesTooLong();
      const auto content = ContentOf(i, member);
      if (!content) return content.error();
      const Result<std::string> target = (*content)->file.Read(0, member.size);
      if (!target) return CannotRead(target.error());
      member.link_target = *target;
    }
    return SetMembers(std::move(*listed));
  }

  std::optional<ArchiveFault> Verify(std::span<const std::string> paths) const override {
    std::set<size_t> wanted;
    for (const std::string& path : paths) {
      if (const auto index = MemberAt(path)) wanted.insert(*index);
    }
    std::vector<ZipChecksumTask> tasks;
    for (const size_t index : wanted) {
      const auto content = ContentOf(index, members()[index]);
      if (!content) return content.error();
      const uint64_t size = members()[index].size;
      const uint64_t step = (*content)->deflated ? size : kBytesPerTask;
      for (uint64_t at = 0; at < size; at += step) tasks.push_back({index, *content, {at, std::min(step, size - at)}});
    }
    ParallelFor(tasks.size(), [&](size_t i) { tasks[i].Run(); });

    auto task = tasks.begin();
    for (const size_t index : wanted) {
      uLong crc = 0;
      for (; task != tasks.end() && task->member == index; ++task) {
        if (!task->crc) return task->crc.error();
        crc = crc32_combine(crc, *task->crc, static_cast<z_off_t>(task->range.size));
      }
      if (crc == directory_.entries()[index].crc) continue;
      const std::string& name = members()[index].name;
      return ArchiveFault{ArchiveFault::Kind::kChecksum,
                          fmt::format("is damaged: the bytes of '{}' do not match their checksum", name), name};
    }
    return std::nullopt;
  }

 private:
  Result<File> OpenMember(size_t index, const std::string& path) const override {
    const auto content = ContentOf(index, members()[index]);
    if (!content) return Fail("its archive {}", content.error().predicate);
    return (*content)->file.Part(path, {0, members()[index].size});
  }

  Result<const ZipContent*, ArchiveFault> ContentOf(size_t index, const ArchiveMember& member) const {
    const std::scoped_lock lock(mutex_);
    auto found = contents_.find(index);
    if (found == contents_.end()) found = contents_.emplace(index, Locate(index, member)).first;
    if (!found->second) return found->second.error();
    return &*found->second;
  }

  Result<ZipContent, ArchiveFault> Locate(size_t index, const ArchiveMember& member) const {
    using Kind = ArchiveFault::Kind;
    const ZipEntry& entry = directory_.entries()[index];
    if (entry.is_encrypted) {
      return ArchiveFault{Kind::kUnreadable, fmt::format("needs a password for '{}'", member.name), member.name};
    }
    if (const std::string_view method = UnreadZipMethod(entry.method); !method.empty()) {
      return ArchiveFault{.kind = Kind::kUnreadable,
                          .predicate = fmt::format("packs '{}' with {}, which is not read", member.name, method),
                          .member = member.name,
                          .may_be_healthy = true};
    }
    const auto offset = directory_.DataOffset(index, member.name);
    if (!offset || (entry.method != kZipDeflated && (entry.method != kZipStored || entry.packed_size != member.size))) {
      return ArchiveFault{
          Kind::kDamaged,
          fmt::format("is damaged: the header of '{}' does not agree with the zip's list of members", member.name),
          member.name};
    }
    File packed = file_.Part(file_.path(), {*offset, entry.packed_size});
    if (entry.method == kZipStored) return ZipContent{std::move(packed)};

    if (!spool_) {
      auto spool = Spool::Create();
      if (!spool) return CannotRead(spool.error());
      spool_ = *spool;
    }
    if (!allowance_->Take(member.size)) return allowance_->Refusal();
    const FileRange range{std::exchange(spool_end_, spool_end_ + member.size), member.size};
    auto deflated = std::make_shared<DeflatedMember>(member.name, std::move(packed),
                                                     DeflatedMember::Target{spool_, range, allowance_});
    return ZipContent{File(file_.path(), deflated, {0, member.size}), deflated};
  }

  File file_;
  std::shared_ptr<UnpackAllowance> allowance_;
  mutable std::mutex mutex_;
  mutable ZipDirectory directory_;
  mutable std::map<size_t, Result<ZipContent, ArchiveFault>> contents_;
  mutable std::shared_ptr<Spool> spool_;  // One for all members, to save descriptors.
  mutable uint64_t spool_end_ = 0;
};

}  // namespace

bool StartsLikeZip(const File& file) {
  const Result<std::string> head = file.Read(0, 4);
  return head && *head == "PK\x03\x04";
}

Result<std::unique_ptr<MemberTree>, ArchiveFault> OpenZip(const File& file, std::string real_path) {
  auto tree = std::make_unique<ZipTree>(file, std::move(real_path));
  if (auto fault = tree->ReadDirectory()) return *fault;
  return std::unique_ptr<MemberTree>(std::move(tree));
}

}  // namespace modellint
