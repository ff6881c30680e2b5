#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/archive/archive_fault.h"
#include "base/tree.h"

namespace modellint {

struct ArchiveMember {
  enum class Kind { kFile, kFolder, kSymbolicLink, kHardLink, kOther };

  std::string name;  // As the archive spells it.
  Kind kind = Kind::kFile;
  uint64_t size = 0;
  std::string link_target{};
};

// The members of an archive, as a folder at the archive's own path: `a/model.keras/config.json`. Nothing else is in the
// tree, so no link or name leads out of it. Of two members with one name the later counts. What macOS adds (`__MACOSX`
// and `._*`) is not listed.
class MemberTree : public Tree {
 public:
  const std::string& root() const { return root_; }
  // In the archive's order.
  const std::vector<ArchiveMember>& members() const { return members_; }
  // Whether unpacking the member would write outside the folder, or make a link that leads there.
  bool NameEscapes(const ArchiveMember& member) const;
  bool LinkEscapes(const ArchiveMember& member) const;

  // Reads these files to their ends and compares their checksums, on all free threads. Gives the first fault. It also
  // says why one of them could not be opened or read. Paths that are no members are passed over.
  virtual std::optional<ArchiveFault> Verify(std::span<const std::string> paths) const = 0;
  std::optional<ArchiveFault> VerifyAll() const;

  Result<File> Open(const std::string& path) const override;
  EntryType TypeOf(const std::string& path) const override;
  Result<Listing> List(const std::string& folder) const override;
  std::string RealPath(const std::string& path) const override;

 protected:
  MemberTree(std::string root, std::string real_root);

  // Called once, before any other use.
  std::optional<ArchiveFault> SetMembers(std::vector<ArchiveMember> members);
  // The index of the regular file that the path leads to.
  std::optional<size_t> MemberAt(const std::string& path) const;
  virtual Result<File> OpenMember(size_t index, const std::string& path) const = 0;

 private:
  struct Node {
    std::optional<size_t> member{};  // None for a folder.
    std::vector<std::string> children{};
    Listing listing{};
  };
  struct Destination {
    std::string name{};  // From the top, which is "".
    bool escapes = false;
    bool loops = false;
  };

  Destination Follow(std::string_view name, bool follow_last) const;
  std::optional<std::string_view> NameWithin(std::string_view path) const;
  const Node* NodeAt(const std::string& path) const;
  EntryType TypeOfNode(const Node* node) const;
  const ArchiveMember* LinkAt(const std::string& name) const;
  void Insert(const std::string& name, size_t index);

  std::string root_;
  std::string real_root_;
  std::vector<ArchiveMember> members_;
  std::unordered_map<std::string, Node> nodes_;
  uint64_t name_bytes_ = 0;
  bool has_links_ = false;
};

}  // namespace modellint
