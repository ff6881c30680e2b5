#include "base/archive/zip_directory.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include <minizip/unzip.h>

#include "base/archive/zip_tree.h"
#include "base/byte_reader.h"
#include "base/text.h"

namespace modellint {
namespace {

constexpr std::string_view kZipEndSignature = "PK\x05\x06";
constexpr uint64_t kZipEntryBytes = 46;
constexpr uint64_t kZipEndBytes = 22;
constexpr uint64_t kMaxZipCommentBytes = 65535;
constexpr uint64_t kInZip64Field = 0xFFFFFFFF;

ArchiveFault CutZip() {
  return {ArchiveFault::Kind::kTruncated, "is cut short: the zip has lost its end, which lists its members"};
}

ArchiveFault DamagedZipDirectory() {
  return {ArchiveFault::Kind::kDamaged, "is damaged: the zip's list of members cannot be read"};
}

struct ZipBounds {
  uint64_t preamble = 0;
  uint64_t directory_end = 0;
};

// Worked out as Python does. minizip does not tell, and minizip-ng even opens a zip that has no end record.
Result<ZipBounds, ArchiveFault> ZipBoundsOf(const File& file) {
  constexpr uint64_t kLocatorBytes = 20;
  constexpr uint64_t kWideEndBytes = 56;
  const uint64_t start = file.size() - std::min(file.size(), kLocatorBytes + kZipEndBytes + kMaxZipCommentBytes);
  const Result<std::string> tail = file.Read(start, file.size());
  if (!tail) return CannotRead(tail.error());
  const size_t end = tail->rfind(kZipEndSignature);
  if (end == std::string::npos || tail->size() - end < kZipEndBytes)
    return StartsLikeZip(file) ? CutZip() : ArchiveFault{ArchiveFault::Kind::kNoArchive, "is not a zip archive"};
  const auto at = [&](size_t offset) { return ByteReader(std::string_view(*tail).substr(offset)); };
  const bool is_zip64 = end >= kLocatorBytes && at(end - kLocatorBytes).Bytes(4) == "PK\x06\x07";
  // Where the record itself says that it is.
  const uint64_t stated =
      is_zip64 ? at(end - kLocatorBytes + 8).Fixed<uint64_t>().value_or(0) + kWideEndBytes + kLocatorBytes
               : uint64_t{at(end + 12).Fixed<uint32_t>().value_or(0)} + at(end + 16).Fixed<uint32_t>().value_or(0);
  if (stated > start + end) return DamagedZipDirectory();
  // In a zip that has lost its end, this is the end of a zip stored inside.
  if (stated < start + end && StartsLikeZip(file)) return CutZip();
  return ZipBounds{start + end - stated, start + end - (is_zip64 ? kWideEndBytes + kLocatorBytes : 0)};
}

// Windows PowerShell 5 parts names by backslashes, and `unzip` follows it.
std::string NameOfZipMember(std::string name, const unz_file_info64& info) {
  constexpr unsigned kMadeOnWindows = 0;
  if (info.version >> 8U == kMadeOnWindows && !Contains(name, "/")) std::ranges::replace(name, '\\', '/');
  return name;
}

// Debian 12's minizip misses that a number stands in the zip64 field on a 64-bit system, and Python uses that
// field from 2 GiB on. Mends the sizes, and gives the number after them, which is the header's offset if that is there.
uint64_t ApplyZip64Field(std::string_view extra, unz_file_info64& info) {
  constexpr uint16_t kZip64Id = 1;
  for (ByteReader fields(extra); const auto id = fields.Fixed<uint16_t>();) {
    ByteReader field(fields.Bytes(fields.Fixed<uint16_t>().value_or(0)).value_or(""));
    if (id != kZip64Id) continue;
    for (auto* size : {&info.uncompressed_size, &info.compressed_size}) {
      if (*size == kInZip64Field) *size = field.Fixed<uint64_t>().value_or(kInZip64Field);
    }
    return field.Fixed<uint64_t>().value_or(kInZip64Field);
  }
  return kInZip64Field;
}

ArchiveMember::Kind KindOfZipMember(std::string_view name, const unz_file_info64& info) {
  constexpr unsigned kMadeOnUnix = 3;
  if (name.ends_with('/')) return ArchiveMember::Kind::kFolder;
  const bool is_link = info.version >> 8U == kMadeOnUnix && S_ISLNK(info.external_fa >> 16U);
  return is_link ? ArchiveMember::Kind::kSymbolicLink : ArchiveMember::Kind::kFile;
}

}  // namespace

// minizip asks for a byte at a time.
struct ZipDirectory::Stream {
  static constexpr uint64_t kBufferBytes = 4096;

  File file;
  uint64_t position = 0;
  std::optional<uint64_t> first_jump{};
  // While a header is read whose offset is in the zip64 field: where minizip will look for it, and where it is.
  std::optional<std::pair<uint64_t, uint64_t>> detour{};
  bool took_detour = false;
  uint64_t buffer_start = 0;
  std::string buffer{};
  std::optional<Error> error{};

  uLong Read(char* out, uLong count) {
    if (position < buffer_start || position - buffer_start > buffer.size() ||
        count > buffer.size() - (position - buffer_start)) {
      Result<std::string> read = file.Read(position, std::max<uint64_t>(count, kBufferBytes));
      if (!read) error = read.error();
      buffer = read ? std::move(*read) : "";
      buffer_start = position;
    }
    const size_t copied = buffer.copy(out, count, position - buffer_start);
    position += copied;
    return copied;
  }

  void JumpTo(uint64_t offset) {
    const bool is_detour = detour && offset == detour->first;
    took_detour |= is_detour;
    position = is_detour ? detour->second : offset;
    if (!first_jump) first_jump = position;
  }

  zlib_filefunc64_def Functions() {
    zlib_filefunc64_def functions{};
    functions.opaque = this;
    functions.zopen64_file = [](voidpf self, const void*, int) { return self; };
    functions.zclose_file = [](voidpf, voidpf) { return 0; };
    // It asks after a short read, and would take that for the end of the list.
    functions.zerror_file = [](voidpf, voidpf) { return 1; };
    functions.ztell64_file = [](voidpf self, voidpf) -> ZPOS64_T { return static_cast<Stream*>(self)->position; };
    functions.zread_file = [](voidpf self, voidpf, void* out, uLong count) {
      return static_cast<Stream*>(self)->Read(static_cast<char*>(out), count);
    };
    functions.zseek64_file = [](voidpf self, voidpf, ZPOS64_T offset, int origin) {
      Stream& stream = *static_cast<Stream*>(self);
      if (origin == ZLIB_FILEFUNC_SEEK_SET) stream.JumpTo(offset);
      if (origin == ZLIB_FILEFUNC_SEEK_CUR) stream.position += offset;
      if (origin == ZLIB_FILEFUNC_SEEK_END) stream.position = stream.file.size() + offset;
      return 0L;
    };
    return functions;
  }
};

ZipDirectory::ZipDirectory(File file) : stream_(std::make_unique<Stream>(Stream{std::move(file)})) {}

ZipDirectory::~ZipDirectory() {
  if (zip_ != nullptr) unzClose(zip_);
}

Result<std::vector<ArchiveMember>, ArchiveFault> ZipDirectory::Read() {
  std::vector<ArchiveMember> members;
  // minizip cannot open a zip without members.
  if (const auto head = stream_->file.Read(0, kZipEndBytes + 1);
      head && head->size() == kZipEndBytes && head->starts_with(kZipEndSignature)) {
    return members;
  }
  const auto bounds = ZipBoundsOf(stream_->file);
  if (!bounds) return bounds.error();
  preamble_ = bounds->preamble;
  const auto unread = [&] { return stream_->error ? CannotRead(*stream_->error) : DamagedZipDirectory(); };
  zlib_filefunc64_def functions = stream_->Functions();
  zip_ = unzOpen2_64("", &functions);
  unz_global_info64 whole{};
  if (zip_ == nullptr || unzGetGlobalInfo64(zip_, &whole) != UNZ_OK) return unread();
  if (whole.number_entry > kMaxArchiveMembers) return TooManyMembers();

  uint64_t unclaimed = stream_->file.size();
  uint64_t name_bytes = 0;
  std::array<char, kMaxMemberNameBytes + 1> name{};
  std::array<char, 1024> extra{};
  // Python reads the list to its end, whatever count is stated: past 65,535, some programs let that wrap around.
  stream_->first_jump.reset();
  unzGoToFirstFile(zip_);
  const uint64_t start = stream_->first_jump.value_or(0);
  const uint64_t first = unzGetOffset64(zip_);
  for (uint64_t read = 0; start + read < bounds->directory_end;) {
    if (members.size() == kMaxArchiveMembers) return TooManyMembers();
    unz_file_info64 info{};
    if (unzSetOffset64(zip_, first + read) != UNZ_OK ||
        unzGetCurrentFileInfo64(zip_, &info, name.data(), name.size(), extra.data(), extra.size(), nullptr, 0) !=
            UNZ_OK) {
      return unread();
    }
    const uint64_t zip64_offset =
        ApplyZip64Field({extra.data(), std::min<size_t>(info.size_file_extra, extra.size())}, info);
    name_bytes += info.size_filename;
    if (info.size_filename > kMaxMemberNameBytes || name_bytes > kMaxMemberListBytes) return NamesTooLong();
    // Members that overlap could make a small file take any time.
    if (info.compressed_size > unclaimed) return DamagedZipDirectory();
    unclaimed -= info.compressed_size;
    const std::string spelt = NameOfZipMember(name.data(), info);
    members.push_back({spelt, KindOfZipMember(spelt, info), info.uncompressed_size});
    entries_.push_back({.packed_size = info.compressed_size,
                        .crc = static_cast<uint32_t>(info.crc),
                        .method = static_cast<uint16_t>(info.compression_method),
                        .is_encrypted = (info.flag & 1U) != 0,
                        .directory_offset = first + read,
                        .zip64_offset = zip64_offset});
    read += kZipEntryBytes + info.size_filename + info.size_file_extra + info.size_file_comment;
  }
  return members;
}

std::optional<uint64_t> ZipDirectory::DataOffset(size_t index, std::string_view name) {
  const ZipEntry& entry = entries_[index];
  if (unzSetOffset64(zip_, entry.directory_offset) != UNZ_OK) return std::nullopt;
  stream_->detour = {preamble_ + kInZip64Field, preamble_ + entry.zip64_offset};
  stream_->took_detour = false;
  stream_->first_jump.reset();
  const bool is_open = unzOpenCurrentFile2(zip_, nullptr, nullptr, 1) == UNZ_OK;
  stream_->detour.reset();
  if (!is_open) return std::nullopt;
  const uint64_t offset =
      unzGetCurrentFileZStreamPos64(zip_) + (stream_->took_detour ? entry.zip64_offset - kInZip64Field : 0);
  unzCloseCurrentFile(zip_);
  const uint64_t size = stream_->file.size();
  if (offset > size || entry.packed_size > size - offset) return std::nullopt;
  // Python refuses a member whose two names differ, and minizip compares only their lengths.
  constexpr uint64_t kHeaderBytes = 30;
  const Result<std::string> own = stream_->file.Read(stream_->first_jump.value_or(0) + kHeaderBytes, name.size());
  const auto is_same = [](char spelt, char listed) { return spelt == listed || (spelt == '\\' && listed == '/'); };
  return own && std::ranges::equal(*own, name, is_same) ? std::optional(offset) : std::nullopt;
}

}  // namespace modellint
