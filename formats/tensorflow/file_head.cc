#include "formats/tensorflow/file_head.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "formats/tensorflow/sniff.h"
#include "model/file_evidence.h"
#include "model/file_fault.h"
#include "model/protobuf/text_fields.h"
#include "proto/meta_graph.pb.h"

namespace modellint {
namespace {

// Fields that nearly every binary graph has, with their tags and lengths. Damage elsewhere leaves them as they are.
bool HasTracesOfGraph(std::string_view bytes) {
  constexpr auto kTraces =
      std::to_array<std::string_view>({"\x12\x0bPlaceholder", "\x12\005Const*", "\x0a\005dtype\x12\x02\x30",
                                       "\x0a\x01T\x12\x02\x30", "\x0a\x01T\x12\x04type", "\x0a\005dtype\x12\x04type"});
  return std::ranges::any_of(kTraces, [&](std::string_view trace) { return Contains(bytes, trace); });
}

}  // namespace

Result<FileHead> FileHead::Of(const File& file) {
  Result<std::string> bytes = file.Read(0, kSniffBytes);
  if (!bytes) return bytes.error();
  FileHead head{.path = file.path(), .file_size = file.size(), .bytes = std::move(*bytes)};
  std::string text = head.bytes;
  NormalizeText(text);
  std::erase(text, '\0');
  head.is_text = LooksLikeText(text);
  if (head.is_text) head.text = std::move(text);
  return head;
}

Result<FileHead> FileHead::Of(const Tree& tree, const std::string& path) {
  const Result<File> file = tree.Open(path);
  return file ? Of(*file) : file.error();
}

bool FileHead::ShowsGraph() const {
  const auto* graph = tensorflow::GraphDef::descriptor();
  if (is_text) return SniffText(text) == graph;
  return SniffBinary(bytes, nullptr) == graph || (HasTracesOfGraph(bytes) && !IsOtherProgramsData(bytes, file_size));
}

bool FileHead::IsMeantAsModel() const {
  if (IsZeroed(bytes) || IsLfsPointer(bytes)) return true;
  if (IsOtherProgramsData(bytes, file_size) || IsOtherTextMessage()) return false;
  if (IsNamedLikeModel(path) || ExtensionOf(path) == ".graphdef" || HasTracesOfGraph(bytes)) return true;
  // PowerShell's `>` turns even binary data into UTF-16.
  if (std::string decoded = bytes; NormalizeText(decoded).utf16) return HasTracesOfGraph(decoded);
  // What was cut off before it showed more.
  const auto* expected =
      ExtensionOf(path) == ".meta" ? tensorflow::MetaGraphDef::descriptor() : tensorflow::GraphDef::descriptor();
  constexpr size_t kShortestNode = 8;
  if (!bytes.starts_with('\n') || Trim(bytes).empty()) return false;
  return bytes.size() < kShortestNode || (!is_text && SniffBinary(bytes, expected) != nullptr);
}

bool FileHead::IsOtherTextMessage() const {
  const std::vector<TextField> fields = ScanTextFields(text);
  if (fields.empty() || !fields.front().is_message) return false;
  const std::string_view before(text.data(), fields.front().name.data());
  const auto is_comment = [](std::string_view line) { return Trim(line).empty() || Trim(line).starts_with('#'); };
  return std::ranges::all_of(Split(before, '\n'), is_comment) && !Contains(text, "graph_def") &&
         SniffText(text) == nullptr;
}

}  // namespace modellint
