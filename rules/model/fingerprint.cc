#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/file.h"
#include "base/path.h"
#include "engine/rule.h"
#include "formats/tensorflow/saved_model/saved_model_hash.h"
#include "model/file_fault.h"
#include "model/model.h"
#include "model/protobuf/protobuf_compat.h"
#include "proto/meta_graph.pb.h"

namespace modellint {
namespace {

constexpr std::string_view kFingerprintFile = "fingerprint.pb";

// The end of a sentence that starts with the file, or nothing.
std::string WhyNoFingerprint(const std::string& path, tensorflow::FingerprintDef& fingerprint) {
  constexpr uint64_t kMaxFingerprintBytes = 65536;
  const Result<std::string> bytes = ReadFile(path, kMaxFingerprintBytes);
  if (!bytes) return "cannot be read: " + bytes.error().message;
  if (IsLfsPointer(*bytes)) return "is a Git LFS pointer: its content was never downloaded";
  return ParseBinary(*bytes, fingerprint) ? "" : "is damaged: it does not parse";
}

void FingerprintMatches(const Model& model, Reporter& out) {
  // That a broken model is not what was saved goes without saying.
  if (model.kind() != ModelKind::kSavedModel || model.document() == nullptr || model.HasBrokenParts()) return;
  const std::string path = JoinPath(model.path(), kFingerprintFile);
  if (!IsFile(path)) return;
  tensorflow::FingerprintDef fingerprint;
  if (const std::string why = WhyNoFingerprint(path, fingerprint); !why.empty()) {
    out.Add(InFile(path), kFingerprintFile, "'{}' {}", kFingerprintFile, why)
        .Help("restore the file, or remove it: TensorFlow loads the model without it");
    return;
  }
  if (fingerprint.checkpoint_hash() != 0) {
    const std::optional<uint64_t> hash = HashOfFile(JoinPath(model.path(), "variables/variables.index"));
    if (hash && *hash != fingerprint.checkpoint_hash()) {
      out.Add(InFile(path), "checkpoint_hash",
              "the variables are not those that the model was saved with: "
              "'variables.index' does not match '{}'",
              kFingerprintFile);
    }
  }
  // The first version of the fingerprint had a checksum that cannot be reproduced.
  if (fingerprint.version().producer() < 1) return;
  if (!HasChecksum(*model.document(), fingerprint.saved_model_checksum()).value_or(true)) {
    out.Add(InFile(path), "saved_model_checksum", "'{}' was changed after the model was saved: it does not match '{}'",
            NameOf(model.source().file), kFingerprintFile);
  }
}

constexpr Rule kModelFingerprintRules[] = {
    {
        .id = "model/fingerprint",
        .severity = Severity::kWarning,
        .summary = "A SavedModel is not the one that its `fingerprint.pb` describes.",
        .details = "`fingerprint.pb` does not parse, or its hash of the graph file or of `variables.index` differs "
                   "from that of the file. No loader compares them, so a model that was edited or put together from "
                   "two exports goes unnoticed. Files over 256 MiB are not hashed, nor is a model with other errors.",
        .help = "if the change is meant, remove fingerprint.pb; otherwise fetch or export the model again",
        .check = Each<FingerprintMatches>,
    },
};

}  // namespace

RuleTable ModelFingerprintRules() { return kModelFingerprintRules; }

}  // namespace modellint
