// Strings, parsing, input pipelines, saving and restoring, and summaries.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "formats/tensorflow/graph/constant.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/shapes/op_table.h"

namespace modellint::shapes {
namespace {

// Scalars go with any shape.
void JoinStrings(OpContext& op) {
  const Dims* dims = nullptr;
  bool all_scalars = true;
  for (size_t i = 0; i < op.input_count(); ++i) {
    if (op.DimsOf(i) != nullptr && op.DimsOf(i)->empty()) continue;
    all_scalars = false;
    dims = op.Same(dims, op.DimsOf(i), "the shapes of the inputs that are no scalars");
  }
  op.Set(0, all_scalars ? op.Intern({}) : dims);
}

void CheckNameCount(OpContext& op, int64_t tensors) {
  op.Same(op.WithRank(1, 1)[0], tensors, "the numbers of names and of tensors");
}

void Save(OpContext& op) { CheckNameCount(op, static_cast<int64_t>(op.input_count()) - 3); }

// The shape of the part that "10 4 0,5:-" names: the whole tensor's sizes, then a range or `-` for each.
const Dims* SliceShape(OpContext& op, std::string_view spec) {
  const std::vector<std::string_view> words = Split(spec, ' ');
  const std::vector<std::string_view> extents = Split(words.back(), ':');
  if (extents.size() + 1 != words.size()) return nullptr;
  Dims dims;
  for (size_t i = 0; i < extents.size(); ++i) {
    const std::string_view length = extents[i] == "-" ? words[i] : extents[i].substr(extents[i].find(',') + 1);
    dims.push_back(std::max(ParseNumber<int64_t>(length).value_or(kAnySize), kAnySize));
  }
  return op.Intern(dims);
}

void Restore(OpContext& op) {
  const int64_t tensors = op.node().output_ports().size();
  CheckNameCount(op, tensors);
  const Node* holder = op.node().InputNode(2);
  const tensorflow::TensorProto* tensor = op.DimsOf(2) != nullptr ? ConstantOf(holder) : nullptr;
  if (tensor == nullptr || !op.ok()) return;
  const auto specs =
      StringsOf(op.node().graph().program().document(), *tensor, static_cast<int64_t>(op.output_count()));
  for (size_t i = 0; specs && i < specs->size(); ++i) {
    if (!(*specs)[i].empty()) op.Set(i, SliceShape(op, (*specs)[i]));
  }
}

template <typename Visit>
void ForEachOutput(OpContext& op, std::string_view arg, Visit visit) {
  const std::optional<Ports::Range> range = op.node().output_ports().RangeOf(arg);
  for (int64_t i = 0; range && i < range->count && static_cast<size_t>(range->first + i) < op.output_count(); ++i) {
    visit(static_cast<size_t>(range->first + i), static_cast<int>(i));
  }
}

// A default value, unless it is empty, is one example's worth of a feature of fixed size.
void CheckDefault(OpContext& op, size_t input, const Dims* feature) {
  const Dims* given = op.DimsOf(input);
  if (!op.certain() || given == nullptr || feature == nullptr || Product(*given) <= 0 || Product(*feature) <= 0) return;
  op.Same(given, feature, "the shapes of a dense feature and of its default");
}

void ParseExamples(OpContext& op) {
  const tensorflow::AttrValue* attr = op.node().Attr("dense_shapes");
  const auto defaults = op.node().input_ports().RangeOf("dense_defaults");
  if (attr == nullptr || !defaults) return;
  const auto& features = attr->list().shape();
  if (features.size() != defaults->count) {
    return op.BadAttr("dense_shapes", "lists {}, but there are {}", Counted(features.size(), "shape"),
                      Counted(defaults->count, "dense feature"));
  }
  const Dims* batch = op.node().op() == "ParseExample" ? op.Intern(op.WithRank(0, 1)) : op.DimsOf(0);
  ForEachOutput(op, "dense_values", [&](size_t output, int i) {
    if (i >= features.size()) return;
    const Dims* feature = op.pool().Intern(features.Get(i));
    if (feature == nullptr || std::count(feature->begin() + (feature->empty() ? 0 : 1), feature->end(), kAnySize) > 0) {
      return op.BadAttr("dense_shapes", "has the shape {}, but only a first dimension may be unknown",
                        ShapeText(feature));
    }
    CheckDefault(op, static_cast<size_t>(defaults->first + i), feature);
    if (batch != nullptr) op.Set(output, Joined(*batch, *feature));
  });
  const int64_t rank = batch != nullptr ? RankOf(*batch) + 1 : kAnySize;
  ForEachOutput(op, "sparse_indices", [&](size_t output, int) { op.Set(output, Dims{kAnySize, rank}); });
  ForEachOutput(op, "sparse_values", [&](size_t output, int) { op.Set(output, Dims{kAnySize}); });
  ForEachOutput(op, "sparse_shapes", [&](size_t output, int) { op.Set(output, Dims{rank}); });
}

void ParseExamplesByKeyLists(OpContext& op) {
  ParseExamples(op);
  if (!op.certain()) return;
  for (const auto& [input, outputs] :
       {std::pair<size_t, std::string_view>{2, "sparse_values"}, {3, "dense_values"}, {4, "ragged_values"}}) {
    const std::optional<Ports::Range> range = op.node().output_ports().RangeOf(outputs);
    if (!range || op.DimsOf(input) == nullptr) continue;
    op.Same(Product(*op.DimsOf(input)), range->count, "the numbers of keys and of features");
  }
}

constexpr OpRow kInputOps[] = {
    {"AsString DecodeBase64 EncodeBase64 StaticRegexFullMatch StaticRegexReplace StringLength StringLower StringStrip "
     "StringToHashBucket StringToHashBucketFast StringToHashBucketStrong StringToNumber StringUpper",
     "S -> S"},
    {"RegexFullMatch RegexReplace", "S [] [] -> S"},
    {"StringJoin", "", JoinStrings},
    {"StringSplit StringSplitV2", "[?] [] -> [?,2] [?] [2]"},
    {"StringFormat", "-> []"},
    {"DecodeRaw", "S -> [S,?]"},
    {"DecodeCSV", "S ~ -> S"},
    {"ParseExample", "[?] [?]", ParseExamples},
    {"StringNGrams", "[?] [n] -> [?] [n]"},
    {"ParseExampleV2", "~", ParseExamplesByKeyLists},

    {"AnonymousIteratorV3 CacheDataset CacheDatasetV2 ConcatenateDataset FilterDataset FlatMapDataset "
     "InterleaveDataset "
     "IteratorFromStringHandleV2 IteratorGetNextAsOptional IteratorToStringHandle IteratorV2 MapDataset ModelDataset "
     "OptimizeDataset OptionsDataset PaddedBatchDatasetV2 ParallelMapDatasetV2 TensorDataset TensorSliceDataset "
     "ZipDataset",
     "-> []"},
    {"BatchDataset BatchDatasetV2 PrefetchDataset RepeatDataset SkipDataset TakeDataset", "_ [] [] -> []"},
    {"ShuffleDataset ShuffleDatasetV3", "_ [] [] [] -> []"},
    {"RangeDataset", "[] [] [] -> []"},
    {"TFRecordDataset TextLineDataset", "~ [] [] -> []"},
    {"FIFOQueueV2 PaddingFIFOQueueV2 RandomShuffleQueueV2 TFRecordReaderV2 TextLineReaderV2", "-> []"},
    {"QueueSizeV2", "S -> S"},
    {"ReaderReadV2", "[] [] -> [] []"},

    {"SaveSlices SaveV2", "[] [n] [n]", Save},
    {"RestoreV2", "[] [n] [n]", Restore},
    {"Restore RestoreSlice", "[] [] []"},
    {"MergeV2Checkpoints", "[?] []"},
    {"ShardedFilename ShardedFilespec ReadFile", "[] [] [] -> []"},
    {"MatchingFiles", "~ -> [?]"},
    {"HistogramSummary ImageSummary MergeSummary ScalarSummary", "-> []"},
};

}  // namespace

std::span<const OpRow> InputOps() { return kInputOps; }

}  // namespace modellint::shapes
