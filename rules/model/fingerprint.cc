#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/path.h"
#include "engine/rule.h"
#include "formats/tensorflow/saved_model/fingerprint.h"
#include "formats/tensorflow/saved_model/layout.h"
#include "model/model.h"
#include "proto/meta_graph.pb.h"

namespace modellint {
namespace {

constexpr std::string_view kFingerprintFile = SavedModelLayout::kFingerprint;

void FingerprintMatches(const Model& model, Reporter& out) {
  const SavedModelLayout* layout = SavedModelLayout::Of(model);
  // That a broken model is not what was saved goes without saying.
  if (layout == nullptr || model.document() == nullptr || model.HasBrokenParts()) return;
  const std::string path = layout->PathOf(kFingerprintFile);
  if (!model.tree().IsFile(path)) return;
  const Result<tensorflow::FingerprintDef> fingerprint = ReadFingerprint(model.tree(), path);
  if (!fingerprint) {
    out.Add(InFile(path), kFingerprintFile, "'{}' {}", kFingerprintFile, fingerprint.error().message)
        .Help("restore the file, or remove it: TensorFlow loads the model without it");
    return;
  }
  if (fingerprint->checkpoint_hash() != 0) {
    const std::optional<uint64_t> hash = HashOfFile(model.tree(), layout->PathOf(SavedModelLayout::kVariablesIndex));
    if (hash && *hash != fingerprint->checkpoint_hash()) {
      out.Add(InFile(path), "checkpoint_hash",
              "the variables are not those that the model was saved with: "
              "'variables.index' does not match '{}'",
              kFingerprintFile);
    }
  }
  // The first version of the fingerprint had a checksum that cannot be reproduced.
  if (fingerprint->version().producer() < 1) return;
  if (!HasChecksum(*model.document(), fingerprint->saved_model_checksum()).value_or(true)) {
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
