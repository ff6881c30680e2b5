#include "formats/archive/archive_tree.h"

#include <atomic>
#include <numeric>
#include <utility>
#include <vector>

#include "base/archive/archive_name.h"
#include "base/path.h"
#include "base/text.h"

namespace modellint {

struct ArchiveTree::Archive {
  std::string path;  // As it was first spelt, which is the root of `members`.
  std::string real_path;
  int depth = 1;
  Archive* outermost = this;
  std::atomic<int> inner_archives = 0;

  std::mutex mutex;
  std::shared_ptr<const ArchiveSurvey> survey;
  std::weak_ptr<const MemberTree> members;
};

struct ArchiveTree::Member {
  Archive* archive;
  std::string name;  // With the slash before it.
};

ArchiveTree::Archive* ArchiveTree::ArchiveAt(const std::string& path) const {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = by_path_.find(path); known != by_path_.end()) return known->second;
  }
  std::shared_ptr<Archive> archive;
  if (IsFile(path)) {
    archive = std::make_shared<Archive>();
    archive->path = path;
    archive->real_path = RealPath(path);
    if (const auto member = MemberAt(path)) {
      archive->depth = member->archive->depth + 1;
      archive->outermost = member->archive->outermost;
    }
  }
  const std::scoped_lock lock(mutex_);
  if (archive) archive = by_real_path_.try_emplace(archive->real_path, archive).first->second;
  return by_path_[path] = archive.get();
}

std::optional<ArchiveTree::Member> ArchiveTree::MemberAt(const std::string& path) const {
  for (std::vector<std::string_view> starts = ArchivesOnPath(path); !starts.empty(); starts.pop_back()) {
    const std::string start(starts.back());
    if (start == path) continue;
    if (Archive* archive = ArchiveAt(start)) return Member{archive, path.substr(start.size())};
  }
  return std::nullopt;
}

OpenedArchive ArchiveTree::OpenWithinLimits(Archive& archive, ArchiveEffort effort) const {
  const auto refuse = [](std::string predicate) {
    // No data is packed like this, so a search reports it too.
    return OpenedArchive{
        {.fault = ArchiveFault{ArchiveFault::Kind::kOverLimit, std::move(predicate)}, .shows_model = true}};
  };
  if (archive.depth > kMaxArchiveDepth)
    return refuse(fmt::format("is nested deeper than the limit of {} archives", kMaxArchiveDepth));
  if (archive.depth > 1 && !archive.survey && ++archive.outermost->inner_archives > kMaxInnerArchives)
    return refuse(fmt::format("is past the limit of {} archives inside one", kMaxInnerArchives));
  const Result<File> file = Open(archive.path);
  if (!file) return {{.fault = CannotRead(file.error())}};
  return OpenArchive(*file, archive.real_path, effort);
}

void ArchiveTree::KeepOpen(Kept kept) const {
  constexpr size_t kLeastKept = 2;  // For `diff`.
  constexpr size_t kMostKept = 64;
  constexpr uint64_t kMostBytesKept = uint64_t{2} << 30U;
  const std::scoped_lock lock(mutex_);
  kept_.push_back(std::move(kept));
  const auto add = [](uint64_t sum, const Kept& one) { return sum + one.bytes; };
  while (kept_.size() > kLeastKept &&
         (kept_.size() > kMostKept || std::accumulate(kept_.begin(), kept_.end(), uint64_t{0}, add) > kMostBytesKept)) {
    kept_.pop_front();
  }
}

Result<std::shared_ptr<const MemberTree>> ArchiveTree::MembersOf(Archive& archive, ArchiveEffort effort) const {
  // Other threads must not close the archive whose model this one is checking.
  thread_local std::shared_ptr<const MemberTree> in_use;
  const std::scoped_lock lock(archive.mutex);
  std::shared_ptr<const MemberTree> members = archive.members.lock();
  const bool is_settled = archive.survey && (archive.survey->fault || effort == ArchiveEffort::kGlance);
  if (!members && !is_settled) {
    OpenedArchive opened = OpenWithinLimits(archive, effort);
    archive.survey = std::make_shared<const ArchiveSurvey>(std::move(opened.survey));
    archive.members = members = std::move(opened.members);
    if (members) KeepOpen({members, archive.survey->member_bytes});
  }
  if (members) return in_use = members;
  return Fail("its archive {}", archive.survey->fault ? archive.survey->fault->predicate : "is closed");
}

std::shared_ptr<const ArchiveSurvey> ArchiveTree::Survey(const std::string& path, ArchiveEffort effort) const {
  Archive* archive = HasArchiveEnding(path) ? ArchiveAt(path) : nullptr;
  if (archive == nullptr) return nullptr;
  {
    const std::scoped_lock lock(archive->mutex);
    if (archive->survey && archive->survey->why_passed_over.empty()) return archive->survey;
  }
  static_cast<void>(MembersOf(*archive, effort));
  const std::scoped_lock lock(archive->mutex);
  return archive->survey;
}

std::string ArchiveTree::OutermostArchiveOf(const std::string& path) const {
  for (const std::string_view start : ArchivesOnPath(path)) {
    if (start.size() < path.size() && ArchiveAt(std::string(start)) != nullptr) return std::string(start);
  }
  return "";
}

Result<File> ArchiveTree::Open(const std::string& path) const {
  const auto member = MemberAt(path);
  if (!member) return outer_.Open(path);
  const auto members = MembersOf(*member->archive, ArchiveEffort::kWhole);
  const Result<File> file = members ? (*members)->Open((*members)->root() + member->name) : members.error();
  return file ? Result<File>(file->Part(path, {0, file->size()})) : file;
}

// What a broken archive holds is not known to be missing, and opening it says why.
EntryType ArchiveTree::TypeOf(const std::string& path) const {
  const auto member = MemberAt(path);
  if (!member) return outer_.TypeOf(path);
  const auto members = MembersOf(*member->archive, ArchiveEffort::kWhole);
  return members ? (*members)->TypeOf((*members)->root() + member->name) : EntryType::kOther;
}

Result<Listing> ArchiveTree::List(const std::string& folder) const {
  Archive* itself = HasArchiveEnding(folder) ? ArchiveAt(folder) : nullptr;
  const auto member = itself != nullptr ? Member{itself, ""} : MemberAt(folder);
  if (!member) return outer_.List(folder);
  const auto members = MembersOf(*member->archive, ArchiveEffort::kWhole);
  return members ? (*members)->List((*members)->root() + member->name) : members.error();
}

std::string ArchiveTree::RealPath(const std::string& path) const {
  const auto member = MemberAt(path);
  if (!member) return outer_.RealPath(path);
  // Without links, a closed archive need not be opened again.
  if (Survey(member->archive->path, ArchiveEffort::kWhole)->has_links) {
    if (const auto members = MembersOf(*member->archive, ArchiveEffort::kWhole))
      return (*members)->RealPath((*members)->root() + member->name);
  }
  return AbsolutePath(member->archive->real_path + member->name);
}

}  // namespace modellint
