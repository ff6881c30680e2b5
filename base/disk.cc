#include "base/disk.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>

#include "base/limits.h"
#include "base/path.h"
#include "base/platform.h"
#include "base/text.h"
#include "base/write_file.h"

namespace modellint {
namespace {

// A pipe can be read only once and in order, so it goes to a file without a name.
Result<int> SpoolStandardInput() {
  std::FILE* spool = std::tmpfile();
  if (spool == nullptr) return LastSystemError();
  std::string buffer(size_t{1} << 16U, '\0');
  for (uint64_t total = 0; total <= kMaxMessageBytes;) {
    const ssize_t count = read(STDIN_FILENO, buffer.data(), buffer.size());
    if (count == 0) return fileno(spool);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return LastSystemError();
    const Status written = WriteAll(fileno(spool), {buffer.data(), static_cast<size_t>(count)});
    if (!written) return written.error();
    total += static_cast<uint64_t>(count);
  }
  return Fail("it is longer than the limit of {}", HumanBytes(kMaxMessageBytes));
}

Result<int> OpenDescriptor(const std::string& path) {
  if (path == kStandardInput) {
    static const Result<int> spool = SpoolStandardInput();
    if (!spool) return spool;
    const int copy = dup(*spool);
    return copy < 0 ? Result<int>(LastSystemError()) : Result<int>(copy);
  }
  // Looked at before it is opened, since opening a device can have effects.
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) {
    const Error cause = LastSystemError();
    return lstat(path.c_str(), &status) == 0 ? Fail("it is a symbolic link that leads nowhere") : cause;
  }
  if (S_ISDIR(status.st_mode)) return access(path.c_str(), R_OK) != 0 ? LastSystemError() : Fail("it is a folder");
  if (!S_ISREG(status.st_mode)) return Fail("it is a pipe, socket or device, not a regular file");
  const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  return descriptor < 0 ? Result<int>(LastSystemError()) : Result<int>(descriptor);
}

class DiskTree final : public Tree {
 public:
  Result<File> Open(const std::string& path) const override {
    const Result<int> descriptor = OpenDescriptor(path);
    return descriptor ? File::Adopt(path, *descriptor) : descriptor.error();
  }

  EntryType TypeOf(const std::string& path) const override {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) {
      return lstat(path.c_str(), &status) == 0 ? EntryType::kOther : EntryType::kMissing;
    }
    if (S_ISREG(status.st_mode)) return EntryType::kFile;
    return S_ISDIR(status.st_mode) ? EntryType::kFolder : EntryType::kOther;
  }

  // Listing a folder anew for each model in it would take quadratic time, so the latest long listings are kept for as
  // long as their folders are unchanged.
  Result<Listing> List(const std::string& folder) const override {
    constexpr size_t kShortestKept = 64;
    constexpr size_t kMostEntriesKept = 100'000;
    struct stat status {};
    if (stat(folder.c_str(), &status) != 0) return LastSystemError();
    const timespec changed = ModificationTime(status);
    const FolderState state{status.st_dev, status.st_ino, changed.tv_sec, changed.tv_nsec};
    const std::scoped_lock lock(mutex_);
    if (const auto found = kept_.find(state); found != kept_.end()) return found->second;
    Result<Listing> listing = ReadListing(folder);
    if (!listing || listing->size() < kShortestKept) return listing;
    if (entries_kept_ > kMostEntriesKept) {
      kept_.clear();
      entries_kept_ = 0;
    }
    entries_kept_ += listing->size();
    return kept_[state] = *listing;
  }

  std::string RealPath(const std::string& path) const override {
    // Resolving looks up each folder on the way by its whole path, which is quadratic in the depth.
    if (IsFreeOfLinks(path)) return AbsolutePath(path);
    std::error_code error;
    const std::filesystem::path absolute = std::filesystem::current_path(error) / path;
    const std::filesystem::path resolved = std::filesystem::weakly_canonical(absolute, error);
    std::string real = (error ? absolute.lexically_normal() : resolved).string();
    while (real.size() > 1 && real.back() == '/') real.pop_back();
    return real;
  }

 private:
  // Which folder, and when it last changed.
  using FolderState = std::tuple<dev_t, ino_t, int64_t, int64_t>;

  Result<Listing> ReadListing(const std::string& path) const {
    const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
    if (!folder) return LastSystemError();
    std::vector<FolderEntry> entries;
    while (const dirent* found = readdir(folder.get())) {
      FolderEntry entry{.name = found->d_name};
      if (entry.name == "." || entry.name == "..") continue;
      if (found->d_type == DT_REG || found->d_type == DT_DIR) {
        entry.type = found->d_type == DT_REG ? EntryType::kFile : EntryType::kFolder;
      } else {
        const std::string full = JoinPath(path, entry.name);
        struct stat status {};
        entry.is_link = lstat(full.c_str(), &status) == 0 && S_ISLNK(status.st_mode);
        entry.type = TypeOf(full);
      }
      entries.push_back(std::move(entry));
    }
    return Listing(std::move(entries));
  }

  mutable std::mutex mutex_;
  mutable std::map<FolderState, Listing> kept_;
  mutable size_t entries_kept_ = 0;
};

}  // namespace

const Tree& Disk() {
  static const DiskTree disk;
  return disk;
}

std::vector<std::string> SubfoldersOnDisk(const std::string& folder) {
  std::vector<std::string> names;
  if (HasNoSubfolders(folder)) return names;
  for (const FolderEntry& entry : Disk().EntriesOf(folder)) {
    if (entry.type == EntryType::kFolder && !entry.is_link) names.push_back(entry.name);
  }
  return names;
}

}  // namespace modellint
