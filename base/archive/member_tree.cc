#include "base/archive/member_tree.h"

#include <algorithm>
#include <utility>

#include "base/path.h"
#include "base/text.h"

namespace modellint {
namespace {

// Linux's own limit.
constexpr int kMaxLinksFollowed = 40;

std::string ParentName(const std::string& name) {
  const size_t slash = name.rfind('/');
  return slash == std::string::npos ? "" : name.substr(0, slash);
}

// The last comes first, so that the next is at the back.
void PushParts(std::string_view name, std::vector<std::string_view>& parts) {
  const std::vector<std::string_view> split = Split(name, '/');
  std::copy_if(split.rbegin(), split.rend(), std::back_inserter(parts),
               [](std::string_view part) { return !part.empty() && part != "."; });
}

bool IsAddedByMacOs(std::string_view name) { return name == "__MACOSX" || name.starts_with("._"); }

}  // namespace

MemberTree::MemberTree(std::string root, std::string real_root)
    : root_(std::move(root)), real_root_(std::move(real_root)) {}

const ArchiveMember* MemberTree::LinkAt(const std::string& name) const {
  if (!has_links_) return nullptr;
  const auto found = nodes_.find(name);
  if (found == nodes_.end() || !found->second.member) return nullptr;
  const ArchiveMember& member = members_[*found->second.member];
  return member.kind == ArchiveMember::Kind::kSymbolicLink ? &member : nullptr;
}

MemberTree::Destination MemberTree::Follow(std::string_view name, bool follow_last) const {
  if (name.starts_with('/')) return {.escapes = true};
  std::string at;
  std::vector<std::string_view> parts;
  PushParts(name, parts);
  for (int links = 0; !parts.empty();) {
    const std::string_view part = parts.back();
    parts.pop_back();
    if (part == "..") {
      if (at.empty()) return {.escapes = true};
      at = ParentName(at);
      continue;
    }
    at.append(at.empty() ? "" : "/").append(part);
    const ArchiveMember* link = follow_last || !parts.empty() ? LinkAt(at) : nullptr;
    if (link == nullptr) continue;
    if (link->link_target.starts_with('/')) return {.escapes = true};
    if (++links > kMaxLinksFollowed) return {.loops = true};
    at = ParentName(at);
    PushParts(link->link_target, parts);
  }
  return {.name = std::move(at)};
}

void MemberTree::Insert(const std::string& name, size_t index) {
  const ArchiveMember& member = members_[index];
  std::optional<size_t> content = member.kind == ArchiveMember::Kind::kFolder ? std::nullopt : std::optional(index);
  if (member.kind == ArchiveMember::Kind::kHardLink) {
    // It stands for what had that name when the link was made.
    const auto target = nodes_.find(Follow(member.link_target, true).name);
    if (target != nodes_.end() && target->second.member) content = target->second.member;
  }
  has_links_ |= member.kind == ArchiveMember::Kind::kSymbolicLink;
  auto [node, is_new] = nodes_.try_emplace(name);
  if (node->second.children.empty()) node->second.member = content;
  for (std::string child = name; is_new; child = ParentName(child)) {
    name_bytes_ += child.size() + sizeof(Node);
    std::tie(node, is_new) = nodes_.try_emplace(ParentName(child));
    node->second.member.reset();
    node->second.children.emplace_back(NameOf(child));
  }
}

std::optional<ArchiveFault> MemberTree::SetMembers(std::vector<ArchiveMember> members) {
  members_ = std::move(members);
  nodes_.try_emplace("");
  for (size_t i = 0; i < members_.size(); ++i) {
    const Destination place = Follow(members_[i].name, false);
    if (!place.name.empty()) Insert(place.name, i);
    if (name_bytes_ > kMaxMemberListBytes) return NamesTooLong();
  }
  for (auto& [name, node] : nodes_) {
    std::vector<FolderEntry> entries;
    for (std::string& child : std::exchange(node.children, {})) {
      if (IsAddedByMacOs(child)) continue;
      const std::string full = JoinPath(name, child);
      const bool is_link = LinkAt(full) != nullptr;
      const EntryType type = is_link ? TypeOf(JoinPath(root_, full)) : TypeOfNode(&nodes_.at(full));
      entries.push_back({std::move(child), type, is_link});
    }
    if (!entries.empty()) node.listing = Listing(std::move(entries));
  }
  return std::nullopt;
}

bool MemberTree::NameEscapes(const ArchiveMember& member) const { return Follow(member.name, false).escapes; }

bool MemberTree::LinkEscapes(const ArchiveMember& member) const {
  if (member.kind == ArchiveMember::Kind::kHardLink) return Follow(member.link_target, true).escapes;
  if (member.kind != ArchiveMember::Kind::kSymbolicLink) return false;
  return Follow(JoinPath(ParentName(Follow(member.name, false).name), member.link_target), true).escapes;
}

std::optional<std::string_view> MemberTree::NameWithin(std::string_view path) const {
  if (!IsWithin(path, root_)) return std::nullopt;
  return path.substr(std::min(path.find_first_not_of('/', root_.size()), path.size()));
}

const MemberTree::Node* MemberTree::NodeAt(const std::string& path) const {
  const auto name = NameWithin(path);
  if (!name) return nullptr;
  const Destination place = Follow(*name, true);
  const auto found = nodes_.find(place.name);
  return place.escapes || place.loops || found == nodes_.end() ? nullptr : &found->second;
}

EntryType MemberTree::TypeOfNode(const Node* node) const {
  if (!node->member) return EntryType::kFolder;
  return members_[*node->member].kind == ArchiveMember::Kind::kFile ? EntryType::kFile : EntryType::kOther;
}

EntryType MemberTree::TypeOf(const std::string& path) const {
  if (const Node* node = NodeAt(path)) return TypeOfNode(node);
  const auto name = NameWithin(path);
  return name && LinkAt(Follow(*name, false).name) != nullptr ? EntryType::kOther : EntryType::kMissing;
}

std::optional<size_t> MemberTree::MemberAt(const std::string& path) const {
  const Node* node = NodeAt(path);
  return node != nullptr && TypeOfNode(node) == EntryType::kFile ? node->member : std::nullopt;
}

Result<File> MemberTree::Open(const std::string& path) const {
  if (const auto index = MemberAt(path)) return OpenMember(*index, path);
  switch (TypeOf(path)) {
    case EntryType::kFolder:
      return Fail("it is a folder");
    case EntryType::kOther:
      return Fail("it is a device, a pipe, or a link to what is not in the archive");
    default:
      return Fail("no such file or directory");
  }
}

Result<Listing> MemberTree::List(const std::string& folder) const {
  const Node* node = NodeAt(folder);
  if (node == nullptr) return Fail("no such file or directory");
  if (node->member) return Fail("not a directory");
  return node->listing;
}

std::string MemberTree::RealPath(const std::string& path) const {
  const auto name = NameWithin(path);
  if (!name) return AbsolutePath(path);
  Destination place = Follow(*name, true);
  if (place.escapes || place.loops) place = Follow(*name, false);
  return place.name.empty() ? real_root_ : JoinPath(real_root_, place.name);
}

std::optional<ArchiveFault> MemberTree::VerifyAll() const {
  std::vector<std::string> paths;
  for (const ArchiveMember& member : members_) {
    if (member.kind == ArchiveMember::Kind::kFile) paths.push_back(root_ + "/" + member.name);
  }
  return Verify(paths);
}

}  // namespace modellint
