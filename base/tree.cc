#include "base/tree.h"

#include <algorithm>
#include <utility>

namespace modellint {

Listing::Listing(std::vector<FolderEntry> entries) {
  std::ranges::sort(entries, {}, &FolderEntry::name);
  entries_ = std::make_shared<const std::vector<FolderEntry>>(std::move(entries));
}

const FolderEntry* Listing::Find(std::string_view name) const {
  const FolderEntry* found = std::ranges::lower_bound(*this, name, {}, &FolderEntry::name);
  return found != end() && found->name == name ? found : nullptr;
}

std::span<const FolderEntry> Listing::StartingWith(std::string_view start) const {
  const FolderEntry* first = std::ranges::lower_bound(*this, start, {}, &FolderEntry::name);
  return {first, std::partition_point(first, end(), [&](const auto& entry) { return entry.name.starts_with(start); })};
}

Result<std::string> Tree::Read(const std::string& path, uint64_t max_bytes) const {
  const Result<File> file = Open(path);
  return file ? file->ReadAll(max_bytes) : file.error();
}

std::string Tree::HeadOf(const std::string& path, uint64_t count) const {
  const Result<File> file = Open(path);
  Result<std::string> head = file ? file->Read(0, count) : file.error();
  return head ? std::move(*head) : "";
}

Listing Tree::EntriesOf(const std::string& folder) const {
  const Result<Listing> entries = List(folder);
  return entries ? *entries : Listing();
}

}  // namespace modellint
