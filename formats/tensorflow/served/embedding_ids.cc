#include "formats/tensorflow/served/embedding_ids.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "base/wildcard.h"
#include "formats/tensorflow/graph/constant.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/restore/variables.h"
#include "formats/tensorflow/saved_model/asset_flow.h"
#include "formats/tensorflow/saved_model/vocabulary.h"
#include "formats/tensorflow/served/numbers.h"
#include "formats/tensorflow/served/origins.h"
#include "formats/tensorflow/served/resources.h"
#include "formats/tensorflow/served/served_nodes.h"
#include "model/file_evidence.h"
#include "model/file_fault.h"

namespace modellint {
namespace {

struct TableIds {
  int64_t largest = 0;
  int64_t count = 0;
};

std::optional<TableIds> IdsOfVocabularyFile(const Node& filler) {
  if (filler.IntAttr("value_index") != VocabularyFormat::kLineNumber) return std::nullopt;
  int64_t lines = filler.IntAttr("vocab_size").value_or(-1);
  if (lines <= 0) {
    const Program& program = filler.graph().program();
    const Asset* asset = AssetFlow::Of(program).AssetAt(filler, 1);
    if (asset == nullptr || asset->path.empty()) return std::nullopt;
    const Result<std::string> text = program.model().tree().Read(asset->path, kMaxVocabularyBytes);
    // Other rules report a file that fills no table.
    if (!text || text->empty() || IsLfsPointer(*text) || text->find("\n\n") != std::string::npos) return std::nullopt;
    lines = std::ranges::count(*text, '\n') + (text->ends_with('\n') ? 0 : 1);
  }
  const int64_t offset = filler.IntAttr("offset").value_or(0);
  if (lines > INT32_MAX || offset < 0 || offset > INT32_MAX) return std::nullopt;
  return TableIds{lines - 1 + offset, lines};
}

std::optional<TableIds> IdsPutIn(const Node& filler) {
  if (filler.op().starts_with("InitializeTableFromTextFile")) return IdsOfVocabularyFile(filler);
  const auto is_cast = [](const Node& node) { return node.op() == "Cast"; };
  const std::optional<Numbers> ids = NumbersOf(OriginsOf(filler, 2, {.hands_on = is_cast}).Only());
  const double largest = ids && !ids->empty() ? std::ranges::max(*ids) : -1;
  constexpr double kLargestExact = 0x1p53;
  if (!ids || !(largest >= 0 && largest < kLargestExact)) return std::nullopt;
  return TableIds{static_cast<int64_t>(largest), std::ssize(*ids)};
}

// Whether any value of its first input may come out unchanged.
bool KeepsIds(const Node& node) {
  return MatchesWildcards(
      "Cast Reshape Squeeze ExpandDims Transpose Gather GatherV2 StridedSlice Slice Pad PadV2 EnsureShape", node.op());
}

class IdTrace {
 public:
  explicit IdTrace(const Program& program) {
    for (const Node* filler : NodeSurvey::Of(program).WithOp(FillsTable)) {
      const Node* table = OriginsOf(*filler, 0).Only();
      if (table != nullptr && table->op().starts_with("HashTable"))
        fillers_.emplace(IdentityOfResource(*table), filler);
    }
  }

  // The table that the indices of a gather come from, and the largest of them.
  std::optional<std::pair<const Node*, int64_t>> LargestIndexOf(const Node& gather) {
    constexpr int kMostLinks = 8;
    int64_t buckets = 0;
    Origins from = OriginsOf(gather, 1, {.hands_on = KeepsIds});
    for (int link = 0; link < kMostLinks && from.Only() != nullptr; ++link) {
      const Node& node = *from.Only();
      if (node.op().starts_with("LookupTableFind")) return LargestIdOf(node, buckets);
      const std::optional<size_t> input = InputWithIds(node, from.all.front().port, buckets);
      if (!input) break;
      from = OriginsOf(node, *input, {.hands_on = KeepsIds});
    }
    return std::nullopt;
  }

 private:
  // A choice may well keep the ids in range, so only those that are known not to are passed.
  static std::optional<size_t> InputWithIds(const Node& node, int64_t port, int64_t& buckets) {
    if (node.op() == "Unique" && port == 0) return 0;
    if (node.op() == "RaggedTensorToTensor") return 1;
    if (node.op() == "SparseToDense") return 2;
    if (node.op() == "SparseFillEmptyRows" && port == 1) return 1;
    const Node* test = node.op().starts_with("Select") ? OriginsOf(node, 0).Only() : nullptr;
    if (test == nullptr) return std::nullopt;
    // Keras counts a negative id from the end.
    if (test->op() == "Less" && FixedNumberAt(*test, 1) == 0) return 2;
    // Keras gives its mask token an id of its own.
    if (test->op() == "Equal" && test->TypeAttr("T") == tensorflow::DT_STRING) return 2;
    // Unknown words get one of some buckets, whose ids follow the table's.
    const Node* sum = test->op() == "NotEqual" ? OriginsOf(node, 2).Only() : nullptr;
    const Node* hash = sum != nullptr && sum->op().starts_with("Add") ? OriginsOf(*sum, 0).Only() : nullptr;
    const Node* size = hash != nullptr ? OriginsOf(*sum, 1).Only() : nullptr;
    if (size == nullptr || !size->op().starts_with("LookupTableSize")) return std::nullopt;
    buckets = std::clamp<int64_t>(hash->IntAttr("num_buckets").value_or(0), 0, INT32_MAX);
    return 1;
  }

  std::optional<std::pair<const Node*, int64_t>> LargestIdOf(const Node& lookup, int64_t buckets) {
    const Node* table = OriginsOf(lookup, 0).Only();
    const auto filler = table != nullptr ? fillers_.find(IdentityOfResource(*table)) : fillers_.end();
    if (filler == fillers_.end()) return std::nullopt;
    const auto [known, is_new] = ids_.try_emplace(filler->second);
    if (is_new) known->second = IdsPutIn(*filler->second);
    const std::optional<TableIds>& ids = known->second;
    if (!ids) return std::nullopt;
    const double for_unknown = FixedNumberAt(lookup, 2).value_or(0);
    const int64_t other = buckets > 0                                  ? ids->count + buckets - 1
                          : for_unknown > 0 && for_unknown < INT32_MAX ? static_cast<int64_t>(for_unknown)
                                                                       : 0;
    return std::pair(table, std::max(ids->largest, other));
  }

  std::map<ResourceIdentity, const Node*> fillers_;
  std::map<const Node*, std::optional<TableIds>> ids_;  // By filler.
};

// -1 if it is not known.
int64_t RowsOfEmbedding(const Node* node) {
  const tensorflow::TensorProto* constant = ConstantOf(node);
  Shape shape;
  if (constant != nullptr) shape = Shape(constant->tensor_shape());
  if (node != nullptr && IsVariableNode(*node)) shape = ShapeOfVariableNode(*node);
  return shape.rank() > 0 ? shape.dims().front() : -1;
}

}  // namespace

std::vector<EmbeddingOverrun> FindEmbeddingOverruns(const Program& program) {
  const NodeSurvey& survey = NodeSurvey::Of(program);
  if (survey.WithOp(FillsTable).empty()) return {};
  const auto gathers = [](std::string_view op) {
    return MatchesWildcards("Gather GatherV2 ResourceGather SparseSegmentSum SparseSegmentMean SparseSegmentSqrtN", op);
  };
  const auto is_read = [](const Node& node) { return node.op() == "ReadVariableOp"; };
  const bool has_signatures = !Signature::AllIn(program).empty();
  IdTrace trace(program);
  std::set<std::pair<const Node*, const Node*>> seen;
  std::vector<EmbeddingOverrun> overruns;
  for (const Node* gather : survey.WithOp(gathers)) {
    if (has_signatures && ServedNodes::Of(program).SignatureOf(*gather) == nullptr) continue;
    if (gather->IntAttr("batch_dims").value_or(0) != 0) continue;
    if (gather->op() == "GatherV2" && FixedNumberAt(*gather, 2) != 0) continue;
    const Node* embedding = OriginsOf(*gather, 0, {.hands_on = is_read}).Only();
    const int64_t rows = RowsOfEmbedding(embedding);
    const auto ids = rows >= 0 ? trace.LargestIndexOf(*gather) : std::nullopt;
    if (ids && ids->second >= rows && seen.emplace(ids->first, embedding).second)
      overruns.push_back({gather, ids->first, embedding, ids->second, rows});
  }
  return overruns;
}

}  // namespace modellint
