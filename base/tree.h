#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "base/result.h"

namespace modellint {

// kOther is a FIFO, a device, a socket or a link that leads nowhere.
enum class EntryType { kMissing, kFile, kFolder, kOther };

struct FolderEntry {
  std::string name;
  EntryType type = EntryType::kMissing;  // Of a link's target.
  bool is_link = false;
};

// The entries of a folder, sorted by name. Cheap to copy.
class Listing {
 public:
  Listing() = default;
  explicit Listing(std::vector<FolderEntry> entries);

  const FolderEntry* begin() const { return entries_ ? entries_->data() : nullptr; }
  const FolderEntry* end() const { return begin() + size(); }
  size_t size() const { return entries_ ? entries_->size() : 0; }
  bool empty() const { return size() == 0; }

  // Null if there is none.
  const FolderEntry* Find(std::string_view name) const;
  std::span<const FolderEntry> StartingWith(std::string_view start) const;

 private:
  std::shared_ptr<const std::vector<FolderEntry>> entries_;
};

// Where a model's bytes come from: the disk, or a revision in Git. Read-only, and safe to use from any thread. Symbolic
// links are followed. Errors give the cause alone ("permission denied"); the caller names the file.
class Tree {
 public:
  virtual ~Tree() = default;

  // Refuses what is no regular file.
  virtual Result<File> Open(const std::string& path) const = 0;
  virtual EntryType TypeOf(const std::string& path) const = 0;
  virtual Result<Listing> List(const std::string& folder) const = 0;
  // Absolute, with the links of its existing part resolved.
  virtual std::string RealPath(const std::string& path) const = 0;

  bool Exists(const std::string& path) const { return TypeOf(path) != EntryType::kMissing; }
  bool IsFile(const std::string& path) const { return TypeOf(path) == EntryType::kFile; }
  bool IsFolder(const std::string& path) const { return TypeOf(path) == EntryType::kFolder; }
  // Fails on a file of more than `max_bytes`.
  Result<std::string> Read(const std::string& path, uint64_t max_bytes) const;

  // For a look at what may be a model: these two give nothing where the file or folder cannot be read.
  std::string HeadOf(const std::string& path, uint64_t count) const;
  Listing EntriesOf(const std::string& folder) const;
};

}  // namespace modellint
