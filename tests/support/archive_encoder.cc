// tests/support/README.md describes the text.
#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <re2/re2.h>
#include <zlib.h>

#include "base/text.h"
#include "tests/support/encoders.h"

namespace modellint {
namespace {

struct PackedMember {
  std::string name;
  std::string bytes{};  // Or a link's target.
  char tar_type = '0';
};

Result<std::vector<PackedMember>> ParseMembers(const std::string& text) {
  struct Draft {
    std::string head;
    std::string text{};
  };
  std::vector<Draft> drafts;
  for (const std::string_view line : Split(Trim(text), '\n')) {
    if (line.starts_with("> ")) {
      drafts.push_back({std::string(line.substr(2))});
    } else if (!drafts.empty()) {
      // The members of an inner archive have one more `>`.
      drafts.back().text.append(line.substr(line.starts_with(">>") ? 1 : 0)).append("\n");
    } else if (!line.empty()) {
      return Fail("the text must start with '> NAME'");
    }
  }
  std::vector<PackedMember> members;
  for (const Draft& draft : drafts) {
    std::string name = draft.head;
    std::string arrow;
    std::string rest = "text";
    if (RE2::FullMatch(draft.head, "(.+) (->|==) (.+)", &name, &arrow, &rest)) {
      members.push_back({name, rest, arrow == "->" ? '2' : '1'});
      continue;
    }
    RE2::FullMatch(draft.head, R"((.+) as (\S+))", &name, &rest);
    const auto files = EncodeAs(rest, name, draft.text);
    if (!files) return Fail("in '{}': {}", name, files.error().message);
    for (const auto& [path, bytes] : *files) members.push_back({path, bytes, path.ends_with('/') ? '5' : '0'});
  }
  return members;
}

std::string Deflated(std::string bytes, int window_bits) {
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, window_bits, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::string ZipNumber(uint64_t number, size_t width) { return {reinterpret_cast<const char*>(&number), width}; }

std::string ZipOf(const std::vector<PackedMember>& members, std::string_view kind) {
  const bool deflated = kind == "deflated-zip";
  const bool is_wide = kind == "zip64";
  using namespace std::string_literals;
  std::string body;
  std::string directory;
  for (const PackedMember& member : members) {
    const std::string data = deflated ? Deflated(member.bytes, -MAX_WBITS) : member.bytes;
    const uLong crc = crc32_z(0, reinterpret_cast<const Bytef*>(member.bytes.data()), member.bytes.size());
    const auto narrow = [&](uint64_t number) { return ZipNumber(is_wide ? UINT32_MAX : number, 4); };
    const std::string extra = is_wide ? "\1\0\x18\0"s + ZipNumber(member.bytes.size(), 8) + ZipNumber(data.size(), 8) +
                                            ZipNumber(body.size(), 8)
                                      : "";
    const std::string shared = "\x14\0\0\0"s + ZipNumber(deflated ? 8 : 0, 2) + "\0\0\x21\0"s + ZipNumber(crc, 4) +
                               narrow(data.size()) + narrow(member.bytes.size()) + ZipNumber(member.name.size(), 2) +
                               ZipNumber(extra.size(), 2);
    const uint64_t mode = member.tar_type == '2' ? 0120777 : 0100644;
    directory += "PK\1\2\x14\3" + shared + ZipNumber(0, 6) + ZipNumber(mode << 16U, 4) + narrow(body.size());
    directory.append(member.name).append(extra);
    body.append("PK\3\4").append(shared).append(member.name).append(extra).append(data);
  }
  return body + directory + "PK\5\6" + ZipNumber(0, 4) + ZipNumber(members.size(), 2) + ZipNumber(members.size(), 2) +
         ZipNumber(directory.size(), 4) + ZipNumber(body.size(), 4) + ZipNumber(0, 2);
}

std::string TarRecord(const PackedMember& member) {
  constexpr size_t kBlock = 512;
  const bool is_link = member.tar_type == '1' || member.tar_type == '2';
  std::string data = is_link ? "" : member.bytes;
  std::string header(kBlock, '\0');
  const auto put = [&](size_t at, const std::string& field) { header.replace(at, field.size(), field); };
  put(0, member.name.substr(0, 100));
  put(100, "0000755");
  put(124, fmt::format("{:011o}", data.size()));
  put(148, fmt::format("        {}{}", member.tar_type, is_link ? member.bytes : ""));
  put(257, "ustar  ");
  unsigned sum = 0;
  for (const char byte : header) sum += static_cast<unsigned char>(byte);
  put(148, fmt::format("{:06o}", sum) + '\0');
  data.resize((data.size() + kBlock - 1) / kBlock * kBlock);
  const bool has_long_name = member.name.size() > 100;
  return (has_long_name ? TarRecord({"././@LongLink", member.name + '\0', 'L'}) : "") + header + data;
}

std::string TarOf(const std::vector<PackedMember>& members) {
  std::string tar;
  for (const PackedMember& member : members) tar += TarRecord(member);
  return tar + std::string(1024, '\0');
}

std::string Packed(std::string_view kind, const std::vector<PackedMember>& members) {
  if (kind == "tar") return TarOf(members);
  return kind == "tar.gz" ? Gzipped(TarOf(members)) : ZipOf(members, kind);
}

}  // namespace

std::string Gzipped(std::string bytes) {
  constexpr int kGzipWindow = MAX_WBITS + 16;
  return Deflated(std::move(bytes), kGzipWindow);
}

bool IsArchiveEncoding(std::string_view name) {
  return name == "zip" || name == "zip64" || name == "deflated-zip" || name == "tar" || name == "tar.gz";
}

Result<EncodedFiles> EncodeArchive(std::string_view kind, const std::string& path, const std::string& text) {
  const auto members = ParseMembers(text);
  if (!members) return members.error();
  return EncodedFiles{{path, Packed(kind, *members)}};
}

std::string PackFiles(std::string_view kind, const EncodedFiles& files) {
  std::vector<PackedMember> members;
  for (const auto& [name, bytes] : files) members.push_back({name, bytes});
  return Packed(kind, members);
}

}  // namespace modellint
