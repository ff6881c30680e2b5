#include "cli/git/git_tree.h"

#include <filesystem>
#include <system_error>
#include <utility>

#include "base/disk.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"

namespace modellint {
namespace {

// How the paths below a folder start. The root's name is empty.
std::string StartOfChildren(std::string_view inner) { return inner.empty() ? "" : fmt::format("{}/", inner); }

}  // namespace

Result<std::unique_ptr<GitTree>> GitTree::At(const std::string& ref) {
  Result<Repository> repository = Repository::Find();
  if (!repository) return Fail("--against needs a Git repository: {}", repository.error().message);
  Result<GitEntries> entries = repository->FilesAt(ref);
  if (!entries) return entries.error();
  return std::make_unique<GitTree>(std::move(*repository), std::move(*entries));
}

GitTree::GitTree(Repository repository, GitEntries entries)
    : repository_(std::move(repository)), root_slash_(JoinPath(repository_.root(), "")), entries_(std::move(entries)) {
  entries_[".git"] = {.kind = GitEntry::Kind::kOnDisk};  // The links of git-annex lead there.
}

const GitEntries::value_type* GitTree::ForeignEntryOver(std::string_view inner) const {
  for (size_t end = inner.find('/');; end = inner.find('/', end + 1)) {
    if (const auto found = entries_.find(inner.substr(0, end)); found != entries_.end()) {
      const GitEntry::Kind kind = found->second.kind;
      return kind == GitEntry::Kind::kSubmodule || kind == GitEntry::Kind::kOnDisk ? &*found : nullptr;
    }
    if (end == std::string_view::npos) return nullptr;
  }
}

std::optional<std::string_view> GitTree::InnerPath(std::string_view real) const {
  if (real == repository_.root()) return "";
  if (!real.starts_with(root_slash_)) return std::nullopt;
  real.remove_prefix(root_slash_.size());
  return ForeignEntryOver(real) == nullptr ? std::optional(real) : std::nullopt;
}

bool GitTree::HasPathsStarting(std::string_view start) const {
  const auto first = entries_.lower_bound(start);
  return first != entries_.end() && first->first.starts_with(start);
}

std::optional<Result<std::string>> GitTree::LinkAt(const std::string& real) const {
  const auto inner = InnerPath(real);
  if (!inner) {
    std::error_code error;
    const std::filesystem::path target = std::filesystem::read_symlink(real, error);
    return error ? std::nullopt : std::optional(Result<std::string>(target.string()));
  }
  const auto entry = entries_.find(*inner);
  if (entry == entries_.end() || entry->second.kind != GitEntry::Kind::kLink) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  const auto [known, is_new] = link_targets_.try_emplace(entry->first);
  if (is_new) known->second = repository_.LinkTarget(entry->second, entry->first);
  return known->second;
}

GitTree::Spot GitTree::Follow(const std::string& path) const {
  constexpr int kMostLinks = 40;  // As in Linux.
  std::error_code ignored;
  Spot spot{.real = path.starts_with('/') ? "/" : std::filesystem::current_path(ignored).string()};
  std::string rest = path;
  for (int links = 0; !rest.empty();) {
    const std::string name = rest.substr(0, rest.find('/'));
    rest.erase(0, name.size() + 1);
    if (name.empty() || name == ".") continue;
    spot.real = name == ".." ? FolderOf(spot.real) : JoinPath(spot.real, name);
    const auto target = spot.failure ? std::nullopt : LinkAt(spot.real);
    if (!target) continue;
    spot.is_through_link |= InnerPath(spot.real).has_value();
    if (!*target || ++links > kMostLinks) {
      spot.failure = *target ? Fail("too many levels of symbolic links") : target->error();
      continue;
    }
    spot.real = (*target)->starts_with('/') ? "/" : FolderOf(spot.real);
    rest = fmt::format("{}/{}", **target, rest);
  }
  return spot;
}

Result<File> GitTree::Open(const std::string& path) const {
  if (path == kStandardInput) return Disk().Open(path);
  const Spot spot = Follow(path);
  if (spot.failure) return *spot.failure;
  const auto inner = InnerPath(spot.real);
  if (!inner && Disk().Exists(spot.real)) return OpenOnDiskAs(spot.real, path);
  if (inner) {
    if (const auto entry = entries_.find(*inner); entry != entries_.end())
      return repository_.Open(entry->second, entry->first, path);
    if (HasPathsStarting(StartOfChildren(*inner))) return Fail("it is a folder");
  }
  if (Contains(spot.real, "/annex/objects/")) return Fail("this clone lacks its content; `git annex get` brings it");
  if (TypeOf(path) == EntryType::kOther) return Fail("it is a symbolic link that leads nowhere");
  return Disk().Exists(path) ? Fail("it is not in Git") : Fail("no such file or directory");
}

EntryType GitTree::TypeOf(const std::string& path) const {
  const Spot spot = Follow(path);
  if (spot.failure) return EntryType::kOther;
  if (const auto inner = InnerPath(spot.real)) {
    if (entries_.contains(*inner)) return EntryType::kFile;
    if (HasPathsStarting(StartOfChildren(*inner))) return EntryType::kFolder;
  } else if (const EntryType type = Disk().TypeOf(spot.real); type != EntryType::kMissing) {
    return type;
  }
  return LinkAt(JoinPath(RealPath(FolderOf(path)), NameOf(path))) ? EntryType::kOther : EntryType::kMissing;
}

Result<Listing> GitTree::List(const std::string& folder) const {
  const Spot spot = Follow(folder);
  if (spot.failure) return *spot.failure;
  const auto inner = InnerPath(spot.real);
  if (!inner) return Disk().List(spot.real);
  const std::string start = StartOfChildren(*inner);
  std::vector<FolderEntry> found;
  for (auto entry = entries_.lower_bound(start); entry != entries_.end() && entry->first.starts_with(start);) {
    const size_t slash = entry->first.find('/', start.size());
    const std::string child = entry->first.substr(0, slash);
    FolderEntry listed{.name = child.substr(start.size()), .type = EntryType::kFolder};
    if (slash != std::string::npos) {
      entry = entries_.lower_bound(child + static_cast<char>('/' + 1));  // Past all that lies below it.
    } else {
      const bool is_plain = (entry++)->second.kind == GitEntry::Kind::kFile;
      listed.type = is_plain ? EntryType::kFile : TypeOf(root_slash_ + child);
      listed.is_link = !is_plain && LinkAt(root_slash_ + child).has_value();
    }
    if (listed.type != EntryType::kMissing) found.push_back(std::move(listed));
  }
  return Listing(std::move(found));
}

std::string GitTree::RealPath(const std::string& path) const { return Follow(path).real; }

std::vector<std::string> GitTree::FilesNamed(bool (*is_wanted)(std::string_view name)) const {
  std::vector<std::string> files;
  for (const auto& [name, entry] : entries_) {
    if (is_wanted(NameOf(name))) files.push_back(root_slash_ + name);
  }
  return files;
}

Status GitTree::Covers(const std::string& folder) const {
  const Spot spot = Follow(folder);
  if (InnerPath(spot.real)) return {};
  if (!spot.real.starts_with(root_slash_))
    return spot.is_through_link ? Status() : Fail("{} is outside the Git repository", Escape(folder));
  const auto* foreign = ForeignEntryOver(std::string_view(spot.real).substr(root_slash_.size()));
  if (foreign->second.kind != GitEntry::Kind::kSubmodule) return {};
  return Fail("{} is in the submodule {}; run the comparison there, or exclude it", Escape(folder),
              Escape(foreign->first));
}

bool GitTree::LeadsOutside(const std::string& path) const {
  const std::string real = RealPath(path);
  return !InnerPath(real) && !IsWithin(real, repository_.git_folder());
}

const GitEntry* GitTree::EntryAt(const std::string& path) const {
  const std::string real = RealPath(path);
  const auto inner = InnerPath(real);
  const auto entry = inner ? entries_.find(*inner) : entries_.end();
  return entry == entries_.end() ? nullptr : &entry->second;
}

std::vector<std::string> GitTree::GoneFrom(const std::string& folder) const {
  std::vector<std::string> gone;
  const std::string real = Disk().RealPath(folder);
  const auto inner = InnerPath(real);
  if (!inner) return gone;
  const std::string start = StartOfChildren(*inner);
  for (auto entry = entries_.lower_bound(start); entry != entries_.end() && entry->first.starts_with(start); ++entry) {
    const auto& [name, file] = *entry;
    const bool is_held = file.kind == GitEntry::Kind::kFile || file.kind == GitEntry::Kind::kLink;
    if (is_held && !file.is_checked_out && !file.is_left_out && !Disk().Exists(root_slash_ + name))
      gone.push_back(root_slash_ + name);
  }
  return gone;
}

void GitTree::BorrowFromDisk(const std::string& path) {
  const std::string real = RealPath(path);
  const auto inner = InnerPath(real);
  if (!inner || entries_.contains(*inner) || HasPathsStarting(StartOfChildren(*inner))) return;
  const std::string_view name = NameOf(real);
  std::vector<std::string> parts;
  const Listing beside = Disk().EntriesOf(FolderOf(real));
  for (const FolderEntry& entry : beside.StartingWith(name)) {
    const std::string ending = entry.name.substr(name.size());
    if (!ending.empty() && !ending.starts_with('.')) continue;
    parts.push_back(std::string(*inner) + ending);
    if (entries_.contains(parts.back())) return;
  }
  for (const std::string& part : parts) entries_[part] = {.kind = GitEntry::Kind::kOnDisk};
}

void GitTree::ShowWorkingCopy(const std::string& path) {
  const std::string real = JoinPath(RealPath(FolderOf(path)), NameOf(path));
  const auto inner = InnerPath(real);
  const auto entry = inner ? entries_.find(*inner) : entries_.end();
  if (entry != entries_.end() && !entry->second.is_checked_out) entry->second.kind = GitEntry::Kind::kOnDisk;
}

void GitTree::BorrowFromDvc() {
  constexpr std::string_view kEnding = ".dvc";
  std::vector<std::string> kept;
  for (const auto& [name, entry] : entries_) {
    if (name.ends_with(kEnding)) kept.push_back(name.substr(0, name.size() - kEnding.size()));
  }
  for (const std::string& name : kept) {
    if (!NameOf(name).empty() && !HasPathsStarting(name + "/"))
      entries_.try_emplace(name, GitEntry{.kind = GitEntry::Kind::kOnDisk});
  }
}

}  // namespace modellint
