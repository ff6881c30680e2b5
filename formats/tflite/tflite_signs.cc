#include "formats/tflite/tflite_signs.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "formats/tensorflow/checkpoint/checkpoint_names.h"
#include "formats/tensorflow/file_head.h"
#include "formats/tensorflow/saved_model/layout.h"
#include "formats/tensorflow/sniff.h"
#include "model/file_evidence.h"
#include "model/protobuf/protobuf_compat.h"

namespace modellint {
namespace {

bool HasTfliteIdentifier(std::string_view head) { return head.size() >= 8 && head.substr(4, 4) == "TFL3"; }

// Such a file's ending says what it builds or describes: `Makefile.tflite`, `Dockerfile.lite`.
bool IsNamedForTool(std::string_view path) {
  constexpr auto kTools =
      std::to_array<std::string_view>({"build", "cmakelists", "containerfile", "dockerfile", "jenkinsfile", "license",
                                       "makefile", "readme", "requirements", "workspace"});
  const std::string_view name = NameOf(path);
  return std::ranges::count(kTools, ToLower(name.substr(0, name.find('.')))) > 0;
}

// Under `.tflite` only a text that someone wrote is something else. A server's refusal has one line, or is a page.
bool IsWrittenText(const Tree& tree, const std::string& path) {
  const Result<File> file = tree.Open(path);
  const Result<FileHead> head = file ? FileHead::Of(*file) : file.error();
  if (!head || !LooksLikeText(head->bytes)) return false;
  if (IsNamedForTool(path)) return true;
  return Contains(Trim(head->text), "\n") && !IsNamedLikeModel(path) && !ExplainForeignContent(*file) &&
         SniffText(head->text) == nullptr;
}

// For the short endings, which others use too: TFLearn calls its checkpoints `.tfl`.
bool IsLostTflite(const Tree& tree, const std::string& path) {
  if (IsNamedForTool(path) || tree.Exists(path + ".index")) return false;
  const Result<File> file = tree.Open(path);
  const Result<std::string> head = file ? file->Read(0, 4096) : file.error();
  if (!head || head->empty() || IsZeroed(*head) || IsLfsPointer(*head)) return true;
  if (head->size() >= 8 && head->substr(4, 3) == "TFL" && !LooksLikeText(*head)) return true;
  return IsNamedLikeModel(path) && LooksLikeText(*head) && ExplainForeignContent(*file);
}

}  // namespace

bool IsMeantAsTflite(const Tree& tree, const std::string& path, Mention mention) {
  const std::string extension = ExtensionOf(path);
  const bool is_short_ending = extension == ".lite" || extension == ".tfl";
  const bool may_be_model = extension == ".tflite" || is_short_ending || extension == ".bytes" || extension == ".pb" ||
                            mention == Mention::kNamed;
  // A shard can begin with any bytes, and a SavedModel's loader reads nothing but protobuf.
  if (!may_be_model || ParseDataShardName(path) || SavedModelLayout::IsPart(NameOf(path))) return false;
  if (HasTfliteIdentifier(tree.HeadOf(path, 8))) return true;
  if (extension == ".tflite") return !IsWrittenText(tree, path);
  return (is_short_ending || ToLower(path).ends_with(".tflite.bytes")) && IsLostTflite(tree, path);
}

void NameCauseOfMalformation(const File& file, Fault& fault) {
  const Result<FileHead> head = FileHead::Of(file);
  if (!head) return;
  const std::string_view name = NameOf(file.path());
  if (IsZeroed(head->bytes)) {
    fault.message = fmt::format("'{}' {}", name, kHasZeros);
    fault.help = kZeroedHelp;
  } else if (const auto* type = head->is_text ? SniffText(head->text) : SniffBinary(head->bytes, nullptr)) {
    fault.message = fmt::format("'{}' holds a TensorFlow {}, not a TFLite model", name, View(type->name()));
    fault.help = "another ending does not change the format: convert the model with tf.lite.TFLiteConverter";
  } else {
    BlameTextDecoding(file, fault);
  }
}

}  // namespace modellint
