#include "formats/archive/model_signs.h"

#include <algorithm>
#include <initializer_list>
#include <string>

#include "base/archive/archive_name.h"
#include "base/byte_reader.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/tensorflow/checkpoint/checkpoint_names.h"
#include "formats/tensorflow/file_head.h"
#include "formats/tensorflow/sniff.h"
#include "model/file_evidence.h"

namespace modellint {
namespace {

using Words = std::initializer_list<std::string_view>;

bool EndsInAny(std::string_view text, Words endings) {
  return std::ranges::any_of(endings, [&](std::string_view ending) { return text.ends_with(ending); });
}

bool HasAnyWord(std::string_view text, Words words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return Contains(text, word); });
}

bool IsNameOfModelFile(std::string_view path) {
  const std::string name = ToLower(NameOf(path));
  if (HasArchiveEnding(name)) return IsArchiveNamedLikeModel(name);
  const bool is_tfjs_shard = name.starts_with("group") && Contains(name, "-shard1of");
  return name == kStateFileName || name == "model.json" || is_tfjs_shard || ParseDataShardName(name) ||
         HasAnyWord(name, {".ckpt", "saved_model.pb"}) ||
         EndsInAny(name, {".keras", ".weights.h5", ".safetensors", ".tflite", ".graphdef", "variables.index",
                          "fingerprint.pb", "keras_metadata.pb", "tfhub_module.pb"});
}

bool BeginsLikeGraph(const ArchiveMember& member, const HeadReader& head) {
  const FileHead start{.path = member.name, .file_size = member.size, .bytes = head(kSniffBytes)};
  return start.ShowsGraph() || SniffBinary(start.bytes, nullptr) != nullptr;
}

}  // namespace

bool IsArchiveNamedLikeModel(std::string_view path) {
  return HasAnyWord(ToLower(NameOf(path)), {"model", "checkpoint", "ckpt", "weights", "keras", "tflite"});
}

bool IsSignOfModel(const ArchiveMember& member, const HeadReader& head) {
  if (member.kind == ArchiveMember::Kind::kFolder || NameOf(member.name).starts_with("._")) return false;
  if (IsNameOfModelFile(member.name)) return true;
  const std::string name = ToLower(NameOf(member.name));
  if (EndsInAny(name, {".h5", ".hdf5"})) {
    return IsArchiveNamedLikeModel(name) ||
           HasAnyWord(head(kSniffBytes), {"keras_version", "layer_names", "model_config", "model_weights"});
  }
  if (EndsInAny(name, {".pbtxt", ".textproto", ".txtpb", ".prototxt"})) return SniffText(head(kSniffBytes)) != nullptr;
  if (EndsInAny(name, {".lite", ".tfl", ".bytes", ".pb"}) && Contains(head(8), "TFL3")) return true;
  if (name.ends_with(".pb") && IsNamedLikeModel(name)) return true;
  return EndsInAny(name, {".pb", ".meta", ".bytes"}) && BeginsLikeGraph(member, head);
}

bool StartShowsModel(const File& zip) {
  constexpr std::string_view kHeader = "PK\x03\x04";
  constexpr size_t kBytesBeforeNameLength = 26;
  const Result<std::string> start = zip.Read(0, uint64_t{1} << 20U);
  if (!start) return false;
  for (size_t at = start->find(kHeader); at != std::string::npos; at = start->find(kHeader, at + 1)) {
    ByteReader header(std::string_view(*start).substr(at));
    if (!header.Bytes(kBytesBeforeNameLength)) break;
    const size_t length = std::min<size_t>(header.Fixed<uint16_t>().value_or(0), kMaxMemberNameBytes);
    const auto name = header.Fixed<uint16_t>() ? header.Bytes(length) : std::nullopt;
    if (name && (IsNameOfModelFile(*name) || EndsInAny(*name, {"variables/", "model.h5", "graph.pb"}))) return true;
  }
  return false;
}

}  // namespace modellint
