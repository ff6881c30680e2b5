#include "formats/tensorflow/graph/releases.h"

#include <algorithm>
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

// Those that an exported model or a training graph may hold.
constexpr std::string_view kContribOps =
    "AdjustHsvInYiq BipartiteMatch BlockLSTM* BucketizeWithInputBoundaries Build*Splits BytesInUse BytesLimit "
    "CenterTreeEnsembleBias Create*Variable Create*Accumulator* DecodeAudio* DecodeLibsvm DecodeVideo EncodeAudio* "
    "FeatureUsageCounts FertileStats* FinalizeTree FusedConv2DBiasActivation GatherTree GradientTrees* GrowTree* "
    "GRUBlockCell* ImageConnectedComponents ImageProjectiveTransform* LSTMBlockCell* MakeQuantileSummaries "
    "MaskedMatmul MaxBytesInUse ObtainNext PeriodicResample* ProcessInputV4 Quantile* ReduceSlice* "
    "ReinterpretStringToFloat Resampler* ScatterAddNdim SkipGramGenerateCandidates SparseFeatureCross* "
    "StatsAccumulator* TraverseTreeV4 Tree* UpdateModelV4 WALSComputePartialLhsAndRhs Zero*Initializer";

constexpr auto kLateTypes = std::to_array<LateType>({
    {tensorflow::DT_FLOAT8_E5M2, "2.12"},
    {tensorflow::DT_FLOAT8_E4M3FN, "2.12"},
    {tensorflow::DT_INT4, "2.15"},
    {tensorflow::DT_UINT4, "2.15"},
    {tensorflow::DT_FLOAT8_E4M3FNUZ, "2.19"},
    {tensorflow::DT_FLOAT8_E4M3B11FNUZ, "2.19"},
    {tensorflow::DT_FLOAT8_E5M2FNUZ, "2.19"},
    {tensorflow::DT_INT2, "2.20"},
    {tensorflow::DT_UINT2, "2.20"},
    {tensorflow::DT_FLOAT4_E2M1FN, "2.21"},
});

bool IsOlderThan(const OpRegistry& release, std::string_view other) {
  return release.graph_version() < OpRegistry::ForRelease(other)->graph_version();
}

}  // namespace

const OpRegistry& TargetOps(const Model& model) {
  const std::string& release = model.options().tensorflow;
  const OpRegistry* chosen = release.empty() ? nullptr : OpRegistry::ForRelease(release);
  return chosen != nullptr ? *chosen : OpRegistry::Newest();
}

bool IsAheadOfKnownReleases(const Program& program) {
  return program.model().options().tensorflow.empty() && program.producer() > OpRegistry::Newest().graph_version();
}

bool RefusesUnknownAttrs(const OpRegistry& release) { return IsOlderThan(release, "2.5"); }

const LateType* TypeLackedBy(const OpRegistry& release, const tensorflow::AttrValue& value) {
  for (const LateType& late : kLateTypes) {
    const bool is_given = value.type() == late.type || std::ranges::count(value.list().type(), late.type) > 0;
    if (is_given && IsOlderThan(release, late.since)) return &late;
  }
  return nullptr;
}

std::string TargetName(const Model& model) { return fmt::format("TensorFlow {}", TargetOps(model).release()); }

std::string_view AddonWith(std::string_view op) {
  for (const AddonOps& addon : kAddonOps) {
    if (MatchesWildcards(addon.ops, op)) return addon.package;
  }
  return {};
}

std::string_view AddonWith(std::string_view op, const Model& model) {
  return TargetOps(model).release().starts_with("1.") && MatchesWildcards(kContribOps, op) ? "tf.contrib"
                                                                                           : AddonWith(op);
}

}  // namespace modellint
