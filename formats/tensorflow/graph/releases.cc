#include "formats/tensorflow/graph/releases.h"

#include <array>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "base/wildcard.h"
#include "formats/tensorflow/graph/op_registry.h"
#include "formats/tensorflow/graph/program.h"
#include "model/model.h"

namespace modellint {
namespace {

struct AddonOps {
  std::string_view package;
  std::string_view ops;  // For MatchesWildcards.
};

constexpr std::array<AddonOps, 8> kAddonOps = {{
    {"tensorflow-text",
     "TFText>* Sentencepiece*Op CaseFoldUTF8 NormalizeUTF8 NormalizeUTF8WithOffsetsMap FindSourceOffsets "
     "RegexSplitWithOffsets WordpieceTokenizeWithOffsets FastWordpieceTokenizeWithOffsets "
     "WhitespaceTokenizeWithOffsets UnicodeScriptTokenizeWithOffsets SplitMergeTokenizeWithOffsets FastBertNormalize "
     "PhraseTokenize TokenizerFromLogits SentenceFragments SentenceFragmentsV2 ConstrainedSequence MaxSpanningTree "
     "RougeL"},
    {"tensorflow-decision-forests", "SimpleML*"},
    {"tensorflow-addons", "Addons>*"},
    {"tensorflow-io", "IO>*"},
    {"tensorflow-recommenders-addons", "TFRA>*"},
    {"ScaNN", "Scann>*"},
    {"Horovod", "Horovod*"},
    {"a TensorFlow build with TensorRT", "TRTEngineOp"},
}};

}  // namespace

const OpRegistry& TargetOps(const Model& model) {
  const std::string& release = model.options().tensorflow;
  const OpRegistry* chosen = release.empty() ? nullptr : OpRegistry::ForRelease(release);
  return chosen != nullptr ? *chosen : OpRegistry::Newest();
}

bool IsAheadOfKnownReleases(const Program& program) {
  return program.model().options().tensorflow.empty() && program.producer() > OpRegistry::Newest().graph_version();
}

std::string TargetName(const Model& model) { return fmt::format("TensorFlow {}", TargetOps(model).release()); }

std::string_view AddonWith(std::string_view op) {
  for (const AddonOps& addon : kAddonOps) {
    if (MatchesWildcards(addon.ops, op)) return addon.package;
  }
  return {};
}

}  // namespace modellint
