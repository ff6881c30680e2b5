#include "model/file_evidence.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

#include "base/byte_reader.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "model/protobuf/wire.h"

namespace modellint {
namespace {

// The ways in which programs put several messages into one file.
enum class LengthPrefix { kVarint, kLittleEndian, kBigEndian, kGrpcFrame, kTfRecord };
constexpr std::array kLengthPrefixes = {LengthPrefix::kVarint, LengthPrefix::kLittleEndian, LengthPrefix::kBigEndian,
                                        LengthPrefix::kGrpcFrame, LengthPrefix::kTfRecord};
constexpr uint64_t kRecordChecksumBytes = 4;

// 0 if there is none.
uint64_t TakeLengthPrefix(ByteReader& reader, LengthPrefix prefix) {
  if (prefix == LengthPrefix::kVarint) return reader.Varint().value_or(0);
  if (prefix == LengthPrefix::kLittleEndian) return reader.Fixed<uint32_t>().value_or(0);
  if (prefix == LengthPrefix::kTfRecord) {
    const uint64_t length = reader.Fixed<uint64_t>().value_or(0);
    return reader.Bytes(kRecordChecksumBytes) ? length : 0;
  }
  if (prefix == LengthPrefix::kGrpcFrame && reader.Fixed<uint8_t>() != 0) return 0;
  const std::string_view bytes = reader.Bytes(4).value_or("");
  return std::accumulate(bytes.begin(), bytes.end(), uint64_t{0},
                         [](uint64_t length, char byte) { return length << 8U | static_cast<uint8_t>(byte); });
}

bool IsWholeMessage(std::string_view bytes) {
  WireFields fields(bytes);
  while (fields.Next()) {
    if (fields.type() == WireType::kGroupStart || fields.type() == WireType::kGroupEnd) return false;
  }
  return fields.rest().empty();
}

bool IsMessageStream(std::string_view head, uint64_t size, LengthPrefix prefix) {
  const bool goes_on = size > head.size();
  ByteReader reader(head);
  for (bool is_first = true; reader.rest().size() > (goes_on ? kMaxWireHeaderBytes : 0); is_first = false) {
    const uint64_t length = TakeLengthPrefix(reader, prefix);
    const uint64_t left = size - (head.size() - reader.rest().size());
    if (length == 0 || length > left) return false;
    const std::optional<std::string_view> message = reader.Bytes(length);
    // A first message that is longer than the head shows nothing, unless its length is just that of the file.
    if (!message) return !is_first || length + (prefix == LengthPrefix::kTfRecord ? kRecordChecksumBytes : 0) == left;
    if (!IsWholeMessage(*message)) return false;
    if (prefix == LengthPrefix::kTfRecord && !reader.Bytes(kRecordChecksumBytes)) return goes_on;
  }
  return !head.empty();
}

bool HasReplacedBytes(std::string_view head, uint64_t size) {
  constexpr std::string_view kReplacement = "\xEF\xBF\xBD";
  // A head may end inside a character, so what is judged ends with a whole one.
  if (head.size() < size) head = head.substr(0, head.rfind(kReplacement));
  return Contains(head, kReplacement) && IsValidUtf8(head);
}

bool HasOtherProgramsSignature(std::string_view head) {
  using std::string_view_literals::operator""sv;
  // Pickles of protocols 2 to 5, then those of 0 and 1, then other common formats.
  constexpr std::array kSignatures = {"\x80\x02"sv, "\x80\x03"sv, "\x80\x04"sv, "\x80\x05"sv,     "(dp0\n"sv,
                                      "(dp1\n"sv,   "(lp0\n"sv,   "(lp1\n"sv,   "ccopy_reg\n"sv,  "}q\0"sv,
                                      "}q\x01"sv,   "]q\0"sv,     "]q\x01"sv,   "\x93NUMPY"sv,    "SQLite format"sv,
                                      "\x89PNG"sv,  "%PDF-"sv,    "\177ELF"sv,  "\xFF\xD8\xFF"sv, "\xAC\xED\0\x05"sv};
  const bool is_pytorch_archive = head.starts_with("PK\x03\x04") && Contains(head.substr(0, 256), "/data.pkl");
  return is_pytorch_archive || std::ranges::any_of(kSignatures, [&](auto start) { return head.starts_with(start); });
}

}  // namespace

bool IsNamedLikeModel(std::string_view path) {
  constexpr auto kWords = std::to_array<std::string_view>({"frozen", "graph", "model", "ckpt", ".pb", "tflite"});
  const std::string_view name = NameOf(path);
  const std::string stem = ToLower(name.substr(0, name.rfind('.')));
  return std::ranges::any_of(kWords, [&](std::string_view word) { return Contains(stem, word); });
}

bool IsZeroed(std::string_view head) {
  constexpr size_t kLongRun = 128;
  return !head.empty() && head.substr(0, kLongRun).find_first_not_of('\0') == std::string_view::npos;
}

bool IsOtherProgramsData(std::string_view head, uint64_t size) {
  return HasOtherProgramsSignature(head) ||
         std::ranges::any_of(kLengthPrefixes, [&](LengthPrefix prefix) { return IsMessageStream(head, size, prefix); });
}

void BlameTextDecoding(const File& file, Fault& fault) {
  const Result<std::string> head = file.Read(0, uint64_t{1} << 20U);
  if (!head) return;
  const auto blame = [&](std::string_view effect, std::string_view culprit) {
    const std::string predicate = fmt::format("was read as text and written back: {}", effect);
    fault.message = MakeFileFault(FileFault::Kind::kUnparseable, file.path(), predicate).fault.message;
    fault.help = fmt::format("copy it again from the original, as binary; {} does this", culprit);
  };
  if (HasReplacedBytes(*head, file.size())) {
    blame("its bytes that are no UTF-8 have become U+FFFD", "resource filtering in a build");
  } else if (std::string start = head->substr(0, 64); NormalizeText(start).utf16 && !LooksLikeText(*head)) {
    blame("it has become UTF-16", "PowerShell's `>`");
  }
}

bool HasZerosBetweenLetters(std::string_view text) {
  const size_t first = text.substr(0, 4).find('\0');
  return first != std::string_view::npos && text.substr(first, 4).find_first_not_of('\0') != std::string_view::npos;
}

std::optional<FileFault> ExplainClosedFolder(const Tree& tree, const std::string& path) {
  std::string folder = FolderOf(path);
  std::optional<Error> cause;
  if (tree.IsFolder(folder)) {
    if (const Result<Listing> listing = tree.List(folder); !listing) cause = listing.error();
  }
  if (!cause && !tree.Exists(path)) {
    const Result<File> file = tree.Open(path);
    if (!file && file.error().message == "permission denied") cause = file.error();
  }
  if (!cause) return std::nullopt;
  while (!tree.Exists(folder) && folder != FolderOf(folder)) folder = FolderOf(folder);
  FileFault fault = Unreadable(folder, *cause);
  fault.fault.help = "let this user list and enter the folder, as `chmod a+rx` does";
  return fault;
}

}  // namespace modellint
