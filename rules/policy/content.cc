#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "engine/rule.h"
#include "model/graph_summary.h"
#include "model/model.h"
#include "rules/policy/applicability.h"
#include "rules/policy/tensor_findings.h"

namespace modellint {
namespace {

constexpr Option<std::vector<Pattern>> kDeniedOps{"deny", "The ops that are denied. With `allow` alone, all are."};
constexpr Option<std::vector<Pattern>> kAllowedOps{"allow", "The ops that are allowed, also if `deny` matches them."};
constexpr Option<ByteSize> kTotalLimit{"total",
                                       "The limit for all the model's files together, such as `200MiB` or `1.5GB`."};
constexpr Option<ByteSize> kTensorLimit{"tensor", "The limit for one stored tensor, with all its slices."};
constexpr Option<int64_t> kNodeLimit{"nodes", "The limit for the nodes of one graph, with those of all its functions."};
constexpr Option<ByteSize> kArenaLimit{"arena", "The budget for the tensor arena of a `.tflite` model."};
constexpr Option<std::vector<DataType>> kDeniedDtypes{
    "deny", "The dtypes that are denied, by their names in Python: `float64`, `string`."};

// "3.1 MiB, above the limit of 2.0 MiB"; in bytes where rounding would make the two look equal.
std::string SizeAboveLimit(uint64_t bytes, uint64_t limit) {
  if (HumanBytes(bytes) == HumanBytes(limit)) return fmt::format("{} bytes, above the limit of {}", bytes, limit);
  return fmt::format("{}, above the limit of {}", HumanBytes(bytes), HumanBytes(limit));
}

void CheckNodeCount(const GraphSummary& graph, int64_t limit, Reporter& out) {
  if (graph.nodes <= limit) return;
  const std::string inner =
      graph.nodes_in_functions > 0 ? fmt::format(" ({} in {}s)", graph.nodes_in_functions, graph.terms.function) : "";
  out.Add(graph.place, "nodes", "the graph has {}{}, above the limit of {}", Counted(graph.nodes, graph.terms.node),
          inner, limit);
}

void CheckArena(const Model& model, Reporter& out) {
  const ByteSize* limit = out.Get(kArenaLimit);
  if (limit == nullptr || !CanApplyPolicy(model, PolicyNeed::kDevice, out)) return;
  for (const GraphSummary& graph : model.Graphs()) {
    if (!graph.device || graph.device->arena_bytes <= limit->bytes) continue;
    out.Add(graph.place, "arena", "the arena takes at least {}",
            SizeAboveLimit(graph.device->arena_bytes, limit->bytes));
  }
}

void WithinSizeLimits(const Model& model, Reporter& out) {
  if (const ByteSize* limit = out.Get(kTotalLimit)) {
    if (const uint64_t bytes = TotalBytes(model.Files()); bytes > static_cast<uint64_t>(limit->bytes)) {
      out.Add(InFile(model.source().file), "total", "the model's files take {}", SizeAboveLimit(bytes, limit->bytes));
    }
  }
  if (const ByteSize* limit = out.Get(kTensorLimit);
      limit != nullptr && CanApplyPolicy(model, PolicyNeed::kTensors, out)) {
    model.ForEachTensor(TensorChoice::kAll, [&](const TensorEntry& tensor) {
      if (tensor.is_bookkeeping || tensor.bytes <= limit->bytes) return;
      ReportTensor(tensor, "takes " + SizeAboveLimit(tensor.bytes, limit->bytes), out);
    });
  }
  if (const int64_t* limit = out.Get(kNodeLimit); limit != nullptr && CanApplyPolicy(model, PolicyNeed::kGraph, out)) {
    for (const GraphSummary& graph : model.Graphs()) CheckNodeCount(graph, *limit, out);
  }
  CheckArena(model, out);
}

void NoDeniedDtype(const Model& model, Reporter& out) {
  const auto* denied = out.Get(kDeniedDtypes);
  if (denied == nullptr || denied->empty() || !CanApplyPolicy(model, PolicyNeed::kTensors, out)) return;
  model.ForEachTensor(TensorChoice::kAll, [&](const TensorEntry& tensor) {
    if (tensor.is_bookkeeping || std::ranges::find(*denied, tensor.dtype) == denied->end()) return;
    ReportTensor(tensor, fmt::format("is {}, which the policy denies", TypeName(tensor.dtype)), out);
  });
}

void NoDeniedOp(const Model& model, Reporter& out) {
  const auto* deny = out.Get(kDeniedOps);
  const auto* allow = out.Get(kAllowedOps);
  if ((deny == nullptr && allow == nullptr) || !CanApplyPolicy(model, PolicyNeed::kGraph, out)) return;
  std::map<std::string_view, OpUse> denied;
  for (const GraphSummary& graph : model.Graphs()) {
    for (const OpUse& use : graph.ops) {
      if ((deny != nullptr && !MatchesAny(*deny, use.op)) || (allow != nullptr && MatchesAny(*allow, use.op))) continue;
      if (const auto [known, is_new] = denied.emplace(use.op, use); !is_new) known->second.count += use.count;
    }
  }
  for (const auto& [op, use] : denied) {
    out.Add(use.first, op, "op '{}' is {}, but {}{} it", op,
            deny != nullptr ? "denied by the policy" : "not on the policy's allow list", use.first_user,
            use.count > 1 ? fmt::format(" and {} more use", use.count - 1) : " uses");
  }
}

constexpr Rule kPolicyContentRules[] = {
    {
        .id = "policy/denied-op",
        .summary = "A graph uses an op that the policy does not allow.",
        .details =
            "The op of a node matches a pattern of `deny` and none of `allow`. Every node counts: also the saver's, "
            "and those of functions that nothing calls. The name of a library function is no op. There is one "
            "finding for each op, whose name is the subject. The rule is silent until an option is given.",
        .help = "export the model without this op, or add it to the rule's `allow` list",
        .check = NoDeniedOp,
        .options = {kDeniedOps, kAllowedOps},
    },
    {
        .id = "policy/max-size",
        .summary = "A model, a tensor or a graph is larger than the policy allows.",
        .details =
            "A figure is above its limit; one that equals it passes. A stored tensor is an entry of the checkpoint "
            "other than its object graph, or a constant of two or more elements that does not feed a save or "
            "restore op. A constant counts as its elements times their width, however briefly the file spells it. "
            "The arena is a lower bound, since kernels add memory of their own. "
            "The subject is `total`, `nodes`, `arena` or the tensor's name. The rule is silent until an option is "
            "given.",
        .help = "make the model smaller, or raise the limit for it with an override",
        .check = WithinSizeLimits,
        .options = {kTotalLimit, kTensorLimit, kNodeLimit, kArenaLimit},
    },
    {
        .id = "policy/denied-dtype",
        .summary = "A stored tensor has a dtype that the policy does not allow.",
        .details = "A stored tensor is an entry of the checkpoint other than its object graph, or a constant of two or "
                   "more elements that does not feed a save or restore op. So denying `string` does not hit the names "
                   "that every model keeps for its saver. The rule is silent until an option is given.",
        .help = "cast the tensor to an allowed dtype before you export the model",
        .check = NoDeniedDtype,
        .options = {kDeniedDtypes},
    },
};

}  // namespace

RuleTable PolicyContentRules() { return kPolicyContentRules; }

}  // namespace modellint
