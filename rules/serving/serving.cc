#include <algorithm>
#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/wildcard.h"
#include "engine/rule.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/signatures.h"
#include "formats/tensorflow/model_kind.h"
#include "formats/tensorflow/saved_model/layout.h"
#include "formats/tensorflow/saved_model/tfrecord.h"
#include "model/file_fault.h"
#include "model/shape.h"
#include "rules/common/graph_wording.h"
#include "rules/common/python_ops.h"
#include "rules/common/shared_causes.h"

namespace modellint {
namespace {

void FolderIsVersionNumber(const Model& model, Reporter& out) {
  if (model.kind() != ModelKind::kSavedModel || model.document() == nullptr) return;
  const std::string folder = AbsolutePath(model.path());
  if (ParseNumber<int64_t>(NameOf(folder))) return;
  out.Add(InFile(model.source().file), NameOf(folder),
          "the model's folder '{}' is no version number, so TensorFlow Serving passes over it", NameOf(folder));
}

constexpr Option<std::vector<std::string>> kServedTags{"tags",
                                                       "The tags that the server asks for. Default: `[serve]`."};

void ServerFindsTags(const Model& model, Reporter& out) {
  const auto* saved_model = model.As<tensorflow::SavedModel>();
  if (saved_model == nullptr || saved_model->meta_graphs().empty()) return;
  const auto* option = out.Get(kServedTags);
  const auto asked = option != nullptr ? std::set<std::string_view>(option->begin(), option->end())
                                       : std::set<std::string_view>{"serve"};
  constexpr int kTagSetsShown = 5;
  std::string found;
  int count = 0;
  for (const tensorflow::MetaGraphDef& meta_graph : saved_model->meta_graphs()) {
    const std::vector<std::string_view> tags = TagsOf(meta_graph);
    if (std::ranges::equal(tags, asked)) return;
    if (++count <= kTagSetsShown) found += fmt::format("{}{{{}}}", found.empty() ? "" : ", ", QuotedList(tags));
  }
  if (count > kTagSetsShown) found += fmt::format(" and {} more", count - kTagSetsShown);
  out.Add(At(saved_model->meta_graphs(0).meta_info_def()).Field("tags"), "tags",
          "no meta graph has exactly the tags {{{}}} that the server asks for; the model has {}",
          QuotedList(std::vector(asked.begin(), asked.end())), found);
}

// Returns whether it reported one.
template <typename Entries>
bool ReportUnbatchedTensor(const Signature& signature, const Entries& entries, std::string_view side, Reporter& out) {
  const auto is_unbatched = [](const tensorflow::TensorInfo& info) {
    const Shape shape(info.tensor_shape());
    return info.has_name() && info.has_tensor_shape() && shape.has_rank() && (shape.IsScalar() || shape.dims()[0] >= 0);
  };
  // By key, since the order of a map differs from one export to the next.
  const typename Entries::value_type* first = nullptr;
  for (const auto& entry : entries) {
    if (is_unbatched(entry.value()) && (first == nullptr || entry.key() < first->key())) first = &entry;
  }
  if (first == nullptr) return false;
  out.Add(At(first->value()).Field("tensor_shape"), signature.name,
          "{} '{}' of signature '{}' has shape {}, so requests cannot be batched", side, first->key(), signature.name,
          Shape(first->value().tensor_shape()).ToString());
  return true;
}

void SignatureCanBeBatched(const Signature& signature, Reporter& out) {
  if (!IsForServing(signature.program) || ReportUnbatchedTensor(signature, signature.def.inputs(), "input", out))
    return;
  ReportUnbatchedTensor(signature, signature.def.outputs(), "output", out);
}

bool IsRandomOp(std::string_view op) {
  return MatchesWildcards(
      "RandomUniform RandomUniformInt RandomStandardNormal TruncatedNormal ParameterizedTruncatedNormal RandomGamma "
      "RandomPoisson RandomPoissonV2 RandomShuffle RandomCrop Multinomial SampleDistortedBoundingBox "
      "SampleDistortedBoundingBoxV2 NonDeterministicInts RngReadAndSkip RngSkip *CandidateSampler StatefulUniform* "
      "StatefulStandardNormal* StatefulTruncatedNormal* StatefulRandomBinomial*",
      op);
}

// Random only if something changes the seed between requests.
bool IsSeededRandomOp(std::string_view op) {
  return MatchesWildcards("StatelessRandom* StatelessTruncatedNormal* StatelessMultinomial*", op);
}

const Node* FirstReached(const Reach& reach, const NodeSurvey::Nodes& nodes) {
  const auto found = std::ranges::find_if(nodes, [&](const Node* node) { return reach.Contains(*node); });
  return found != nodes.end() ? *found : nullptr;
}

void AnswersAreRepeatable(const Program& program, Reporter& out) {
  if (!IsForServing(program)) return;
  const NodeSurvey& survey = NodeSurvey::Of(program);
  const NodeSurvey::Nodes random = survey.WithOp(IsRandomOp);
  const NodeSurvey::Nodes seeded = survey.WithOp(IsSeededRandomOp);
  if (random.empty() && seeded.empty()) return;
  for (const Signature& signature : Signature::AllIn(program)) {
    const Reach served = signature.Served(/*enter_functions=*/true);
    const Node* node = FirstReached(served, random);
    if (node == nullptr &&
        std::ranges::any_of(served.nodes(), [](const Node* n) { return n->op() == "AssignVariableOp"; })) {
      node = FirstReached(served, seeded);
    }
    if (node == nullptr) continue;
    out.Add(node->place().Field("op"), signature.name,
            "signature '{}' runs op '{}' in {}, so equal requests get different answers", signature.name, node->op(),
            node->Describe())
        .Because(CauseIn(program.model(),
                         {.things = "signatures",
                          .after = fmt::format(" run op '{}' in {}, so equal requests get different answers",
                                               node->op(), node->Describe())}));
  }
}

void OpsRunWithoutGpu(const Program& program, Reporter& out) {
  const auto needs_gpu = [](std::string_view op) {
    return MatchesWildcards("CudnnRNN* NcclAllReduce NcclBroadcast NcclReduce", op);
  };
  Tally<const Node*> ops;
  for (const Node* node : NodeSurvey::Of(program).WithOp(needs_gpu)) {
    if (IsLoadedByServer(*node)) ops.Add(node->op(), node);
  }
  for (const auto& [op, node, count] : ops.groups()) {
    out.Add(node->place().Field("op"), op, "{}{} uses op '{}', which runs only on a GPU", node->Describe(),
            AndMore(count), op);
  }
}

void ServerNeedsNoPython(const Program& program, Reporter& out) {
  for (const Node* node : NodeSurvey::Of(program).WithOp(IsPythonOp)) {
    if (!IsLoadedByServer(*node)) continue;
    out.Add(node->place().Field("op"), node->QualifiedName(),
            "{} calls Python with op '{}', and the server has no Python", node->Describe(), node->op())
        .Because(CauseIn(program.model(), {.things = "nodes", .after = " call Python, and the server has no Python"}));
  }
}

// The end of a sentence that starts with the file, or nothing.
std::string WarmupProblem(const Tree& tree, const std::string& path) {
  constexpr int64_t kMaxWarmupRecords = 1000;
  const Result<File> file = tree.Open(path);
  if (!file) return "cannot be read: " + file.error().message;
  const Result<int64_t> count = CountRecords(*file, kMaxWarmupRecords + 1);
  if (count) return *count > kMaxWarmupRecords ? fmt::format("has more than {} records", kMaxWarmupRecords) : "";
  const auto foreign = ExplainForeignContent(*file);
  return foreign && foreign->kind == FileFault::Kind::kLfsPointer ? "is a Git LFS pointer" : count.error().message;
}

void WarmupRequestsAreReadable(const Model& model, Reporter& out) {
  const SavedModelLayout* layout = SavedModelLayout::Of(model);
  if (layout == nullptr) return;
  const std::string path = layout->PathOf(SavedModelLayout::kWarmupRequests);
  if (!model.tree().Exists(path)) return;
  const std::string problem = WarmupProblem(model.tree(), path);
  if (problem.empty()) return;
  out.Add(InFile(model.tree().IsFile(path) ? path : model.source().file), NameOf(path),
          "the warm-up file {}, so the server refuses the model", problem);
}

constexpr Rule kServingRules[] = {
    {
        .id = "serving/version-folder",
        .summary = "A SavedModel does not lie in a numbered folder.",
        .details = "TensorFlow Serving loads only folders whose name is a decimal number, and passes over the others "
                   "without an error. Leading zeros are fine.",
        .help = "put saved_model.pb directly into a folder such as NAME/1",
        .check = Each<FolderIsVersionNumber>,
        .on_by_default = false,
    },
    {
        .id = "serving/no-serve-tag",
        .summary = "No meta graph has the tags that the server asks for.",
        .details = "The sets must be equal: a server that asks for `serve` does not load a graph tagged `serve` and "
                   "`gpu`.",
        .help = "export with the tag list ['serve'], or set this rule's `tags` to the server's --saved_model_tags",
        .check = Each<ServerFindsTags>,
        .options = {kServedTags},
        .on_by_default = false,
    },
    {
        .id = "serving/no-batch-dimension",
        .severity = Severity::kWarning,
        .summary = "A signature's tensor has no free first dimension.",
        .details = "A dense input or output is a scalar, or its first dimension is fixed. A server with batching on "
                   "joins requests along that dimension. Each signature is reported once.",
        .help = "make the first dimension None in the input signature; without batching, turn this rule off",
        .check = Each<SignatureCanBeBatched>,
        .on_by_default = false,
    },
    {
        .id = "serving/random-op",
        .severity = Severity::kWarning,
        .summary = "A signature's answers are random.",
        .details = "The outputs depend on a random op, or on a stateless one together with an assignment to a "
                   "variable, which is how Keras 3 advances a seed. Dropout that was left on is the usual cause. "
                   "Every branch counts as taken.",
        .help = "export a function that calls model(x, training=False), in Keras 3 with ExportArchive.add_endpoint; if "
                "sampling is meant, waive it",
        .check = Each<AnswersAreRepeatable>,
        .on_by_default = false,
    },
    {
        .id = "serving/gpu-only-op",
        .severity = Severity::kWarning,
        .summary = "A model for serving has an op without a CPU kernel.",
        .details = "A cuDNN RNN or NCCL op, at the top level or in a function that the top level leads to. Without a "
                   "GPU, the first stops the load even if no signature needs it, and the second fails the request.",
        .help = "export on a machine without a GPU, or with use_cudnn=False; with GPU servers, turn this rule off",
        .check = Each<OpsRunWithoutGpu>,
        .on_by_default = false,
    },
    {
        .id = "serving/python-op",
        .summary = "A model for serving calls back into Python.",
        .details = "`PyFunc`, `PyFuncStateless` or `EagerPyFunc`, at the top level or in a function that the top "
                   "level leads to. The Python code is not saved, and the server could not run it. While this rule "
                   "is on, `security/python-op` leaves these nodes to it.",
        .help = "replace tf.py_function and tf.numpy_function with TensorFlow ops",
        .check = Each<ServerNeedsNoPython>,
        .on_by_default = false,
    },
    {
        .id = "serving/warmup",
        .summary = "The server cannot read the model's warm-up requests.",
        .details = "`assets.extra/tf_serving_warmup_requests` is no uncompressed TFRecord file, has a wrong checksum, "
                   "ends inside a record, or has more than 1000 records. Each of these fails the load.",
        .help = "write at most 1000 PredictionLog records with tf.io.TFRecordWriter, without compression",
        .check = Each<WarmupRequestsAreReadable>,
        .on_by_default = false,
    },
};

}  // namespace

RuleTable ServingRules() { return kServingRules; }

}  // namespace modellint
