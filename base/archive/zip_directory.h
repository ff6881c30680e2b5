#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/archive/archive_fault.h"
#include "base/archive/member_tree.h"
#include "base/file.h"

namespace modellint {

// What a zip's directory says of a member beyond its name and size.
struct ZipEntry {
  uint64_t packed_size = 0;
  uint32_t crc = 0;
  uint16_t method = 0;
  bool is_encrypted = false;
  uint64_t directory_offset = 0;
  uint64_t zip64_offset = 0;  // Of its header, if the directory has no room for that.
};

// The directory of a zip, as minizip reads it. For one thread at a time.
class ZipDirectory {
 public:
  explicit ZipDirectory(File file);
  ZipDirectory(const ZipDirectory&) = delete;
  ZipDirectory& operator=(const ZipDirectory&) = delete;
  ~ZipDirectory();

  // Called once. The members are in the order of entries(), and links lack their targets.
  Result<std::vector<ArchiveMember>, ArchiveFault> Read();
  const std::vector<ZipEntry>& entries() const { return entries_; }
  // Where the member's bytes start in the file. Nothing if its own header is damaged.
  std::optional<uint64_t> DataOffset(size_t index, std::string_view name);

 private:
  struct Stream;

  std::unique_ptr<Stream> stream_;
  void* zip_ = nullptr;
  uint64_t preamble_ = 0;  // The bytes before the zip, which its offsets leave out.
  std::vector<ZipEntry> entries_;
};

}  // namespace modellint
