#include "model/file_fault.h"

#include <algorithm>
#include <cstdint>

#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"

namespace modellint {
namespace {

// What the first bytes say that the file is, or nothing.
std::string_view ForeignFormatOf(std::string head) {
  constexpr size_t kTarMagicOffset = 257;
  if (head.starts_with("PK\x03\x04")) return "a zip archive";
  if (head.starts_with("\x1F\x8B")) return "gzip data";
  if (head.starts_with("\x89HDF\r\n")) return "an HDF5 file";
  if (head.size() > kTarMagicOffset && head.compare(kTarMagicOffset, 5, "ustar") == 0) return "a tar archive";
  NormalizeText(head);
  const std::string start = ToLower(Trim(head));
  if (start.starts_with("<!doctype html") || start.starts_with("<html")) return "an HTML page";
  return start.starts_with("<?xml") ? "an XML document" : "";
}

bool HasOnlyCrLfLineEnds(const File& file) {
  constexpr uint64_t kChunkBytes = 65536;
  bool found = false;
  char previous = '\0';
  for (uint64_t offset = 0; offset < file.size(); offset += kChunkBytes) {
    const Result<std::string> chunk = file.Read(offset, kChunkBytes);
    if (!chunk) return false;
    for (size_t at = chunk->find('\n'); at != std::string::npos; at = chunk->find('\n', at + 1)) {
      if ((at == 0 ? previous : (*chunk)[at - 1]) != '\r') return false;
      found = true;
    }
    previous = chunk->back();
  }
  return found;
}

}  // namespace

FileFault MakeFileFault(FileFault::Kind kind, const std::string& path, std::string_view predicate) {
  const std::string name(NameOf(path));
  const std::string who = path == kStandardInput ? "standard input" : "'" + name + "'";
  return {kind, {.place = InFile(path), .subject = name, .message = fmt::format("{} {}", who, predicate)}};
}

FileFault Unreadable(const std::string& path, const Error& cause) {
  return MakeFileFault(FileFault::Kind::kUnreadable, path, "cannot be read: " + cause.message);
}

bool IsLfsPointer(std::string_view content) {
  return content.size() <= kMaxLfsPointerBytes && content.starts_with("version https://git-lfs.github.com/spec/");
}

std::optional<uint64_t> SizeBehindLfsPointer(const File& file) {
  const Result<std::string> text = file.ReadAll(kMaxLfsPointerBytes);
  if (!text || !IsLfsPointer(*text)) return std::nullopt;
  constexpr std::string_view kKey = "size ";
  for (const std::string_view line : Split(*text, '\n')) {
    if (line.starts_with(kKey)) return ParseNumber<uint64_t>(Trim(line.substr(kKey.size())));
  }
  return std::nullopt;
}

std::optional<FileFault> ExplainForeignContent(const File& file) {
  const Result<std::string> head = file.Read(0, 4096);
  if (!head) return Unreadable(file.path(), head.error());
  if (IsLfsPointer(*head)) {
    return MakeFileFault(FileFault::Kind::kLfsPointer, file.path(),
                         "is a Git LFS pointer: its content was never downloaded");
  }
  const std::string_view format = ForeignFormatOf(*head);
  if (format.empty()) return std::nullopt;
  FileFault found = MakeFileFault(FileFault::Kind::kWrongFormat, file.path(),
                                  fmt::format("is {}, not the model file that its name promises", format));
  if (Contains(format, "ML ")) {
    found.fault.help = "the download saved a web page or a server's error; fetch the raw file again";
  } else if (!Contains(format, "HDF5")) {
    found.fault.help = "unpack it, and use the files inside";
  }
  return found;
}

std::optional<FileFault> ExplainDamage(const File& file) {
  if (file.size() == 0) return MakeFileFault(FileFault::Kind::kEmpty, file.path(), "is empty");
  if (auto foreign = ExplainForeignContent(file)) return foreign;
  if (!HasOnlyCrLfLineEnds(file)) return std::nullopt;
  return MakeFileFault(FileFault::Kind::kNewlineTranslated, file.path(),
                       "was copied as text: each LF byte in it has become CR LF");
}

}  // namespace modellint
