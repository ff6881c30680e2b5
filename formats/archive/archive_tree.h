#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/tree.h"
#include "formats/archive/open_archive.h"

namespace modellint {

// docs/limits.md lists these.
inline constexpr int kMaxArchiveDepth = 4;
inline constexpr int kMaxInnerArchives = 1000;

// Another tree, in which paths lead on into archives: `model.tar.gz/1/saved_model.pb`. An archive stays a file, but can
// be listed too. It is opened on first use. Only the latest few stay open, so that any number of them takes few
// descriptors and little of the disk.
class ArchiveTree final : public Tree {
 public:
  explicit ArchiveTree(const Tree& outer) : outer_(outer) {}

  Result<File> Open(const std::string& path) const override;
  EntryType TypeOf(const std::string& path) const override;
  Result<Listing> List(const std::string& folder) const override;
  std::string RealPath(const std::string& path) const override;

  // Null unless the path is that of a file with an archive's ending.
  std::shared_ptr<const ArchiveSurvey> Survey(const std::string& path, ArchiveEffort effort) const;
  // The archive that the path lies in and that the outer tree has. Empty if there is none.
  std::string OutermostArchiveOf(const std::string& path) const;

 private:
  struct Archive;
  struct Member;
  struct Kept {
    std::shared_ptr<const MemberTree> members;
    uint64_t bytes = 0;
  };

  // Null if it is no file.
  Archive* ArchiveAt(const std::string& path) const;
  // The innermost that the path goes on from.
  std::optional<Member> MemberAt(const std::string& path) const;
  Result<std::shared_ptr<const MemberTree>> MembersOf(Archive& archive, ArchiveEffort effort) const;
  OpenedArchive OpenWithinLimits(Archive& archive, ArchiveEffort effort) const;
  void KeepOpen(Kept kept) const;

  const Tree& outer_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::shared_ptr<Archive>> by_real_path_;
  mutable std::map<std::string, Archive*> by_path_;
  mutable std::deque<Kept> kept_;
};

}  // namespace modellint
