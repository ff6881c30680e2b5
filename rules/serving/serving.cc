#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "base/text.h"
#include "base/wildcard.h"
#include "engine/rule.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/signatures.h"
#include "formats/tensorflow/served/output_rows.h"
#include "formats/tensorflow/served/served_nodes.h"
#include "model/shape.h"
#include "rules/common/graph_wording.h"
#include "rules/common/python_ops.h"
#include "rules/common/shared_causes.h"

namespace modellint {
namespace {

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

// The entry with the least key that passes `test`, since the order of a map differs from one export to the next.
template <typename Entries>
const typename Entries::value_type* FirstEntryThat(bool (*test)(const tensorflow::TensorInfo&),
                                                   const Entries& entries) {
  const typename Entries::value_type* first = nullptr;
  for (const auto& entry : entries) {
    if (test(entry.value()) && (first == nullptr || entry.key() < first->key())) first = &entry;
  }
  return first;
}

bool IsUnbatchedTensor(const tensorflow::TensorInfo& info) {
  const Shape shape(info.tensor_shape());
  return info.has_name() && info.has_tensor_shape() && shape.has_rank() && (shape.IsScalar() || shape.dims()[0] >= 0);
}

bool IsCompositeTensor(const tensorflow::TensorInfo& info) {
  return info.has_coo_sparse() || info.has_composite_tensor();
}

// Returns whether it reported one.
template <typename Entries>
bool ReportUnbatchedTensor(const Signature& signature, const Entries& entries, std::string_view side, Reporter& out) {
  const auto* first = FirstEntryThat(IsUnbatchedTensor, entries);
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

void OutputsHaveRowsOfBatch(const Program& program, Reporter& out) {
  // Each takes a pass of shape inference.
  constexpr int kMostSignatures = 32;
  if (!IsForServing(program) || program.model().HasBrokenParts()) return;
  int tried = 0;
  for (const Signature& signature : Signature::AllIn(program)) {
    if (FirstEntryThat(IsUnbatchedTensor, signature.def.inputs()) != nullptr ||
        FirstEntryThat(IsUnbatchedTensor, signature.def.outputs()) != nullptr)
      continue;
    if (++tried > kMostSignatures) return out.CannotApply(fmt::format("it tries only {} signatures", kMostSignatures));
    const std::optional<RowChange> change = FindRowChange(signature);
    if (!change) continue;
    const std::string rows = change->rows
                                 ? fmt::format("{} for a batch of {}", Counted(*change->rows, "row"), kTriedBatch)
                                 : "a number of rows that depends on the values";
    const Node* node = change->node;
    out.Add(At(*Lookup(signature.def.outputs(), change->output)), signature.name,
            "output '{}' of signature '{}' has {}{}, so a server that batches cannot split the answer", change->output,
            signature.name, rows,
            node != nullptr ? fmt::format(", after op '{}' in {}", node->op(), node->Describe()) : "");
  }
}

template <typename Entries>
void ReportCompositeTensor(const Signature& signature, const Entries& entries, std::string_view side, Reporter& out) {
  const auto* first = FirstEntryThat(IsCompositeTensor, entries);
  if (first == nullptr) return;
  out.Add(At(first->value()), signature.name + "/" + first->key(),
          "{} '{}' of signature '{}' is a {} tensor, but Predict takes and gives only dense ones, so it fails", side,
          first->key(), signature.name, first->value().has_coo_sparse() ? "sparse" : "composite");
}

void SignatureIsDense(const Signature& signature, Reporter& out) {
  if (!IsForServing(signature.program)) return;
  ReportCompositeTensor(signature, signature.def.inputs(), "input", out);
  ReportCompositeTensor(signature, signature.def.outputs(), "output", out);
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
  // One walk for all signatures settles the usual case, in which only initializers are random.
  const auto is_served = [&](const Node* node) { return ServedNodes::Of(program).SignatureOf(*node) != nullptr; };
  if (std::ranges::none_of(random, is_served) && std::ranges::none_of(seeded, is_served)) return;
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
  if (program.model().options().has_accelerator) return;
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

constexpr Rule kServingRules[] = {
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
        .id = "serving/output-rows",
        .severity = Severity::kWarning,
        .summary = "An output's first dimension is free, but is not the batch.",
        .details =
            "With a batch of 13 rows, shape inference gives an output another number of rows; or they come from an "
            "op such as `Where`, `Unique` or `NonMaxSuppression`, whose values decide. A server with batching on "
            "splits each output by the rows of the requests, and fails them all if the numbers differ. The first "
            "32 signatures are tried.",
        .help =
            "keep one row for each row of the request, with padding or a mask; without batching, turn this rule off",
        .check = Each<OutputsHaveRowsOfBatch>,
        .on_by_default = false,
    },
    {
        .id = "serving/composite",
        .summary = "A signature has a sparse or ragged tensor.",
        .details =
            "An input or output is `coo_sparse` or `composite_tensor`. Predict feeds and fetches an entry by its "
            "`name`, which such an entry lacks. A request can avoid an output with `output_filter`.",
        .help = "take and return the components as dense tensors, such as `indices`, `values` and `dense_shape`",
        .check = Each<SignatureIsDense>,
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
        .help = "export on a machine without a GPU, or with use_cudnn=False; for GPUs, set `target.devices`",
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
};

}  // namespace

RuleTable ServingRules() { return kServingRules; }

}  // namespace modellint
