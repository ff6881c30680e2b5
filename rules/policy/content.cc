#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "base/text.h"
#include "engine/rule.h"
#include "formats/tensorflow/checkpoint/checkpoint.h"
#include "formats/tensorflow/graph/constant.h"
#include "formats/tensorflow/graph/op_registry.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/saved_model/model_files.h"

namespace modellint {
namespace {

// A checkpoint's tensor, or a constant that holds data.
struct PolicyTensor {
  std::string_view key{};
  const Node* node = nullptr;  // Null in a checkpoint.
  DataType dtype = tensorflow::DT_INVALID;
  int64_t bytes = 0;

  std::string Subject() const { return node != nullptr ? node->QualifiedName() : std::string(key); }
  std::string Describe() const {
    return node != nullptr ? "constant " + node->Describe() : fmt::format("tensor '{}'", key);
  }
  Place PlaceIn(const Model& model) const {
    return node != nullptr ? node->place() : InFile(Checkpoint::Of(model).files().front());
  }
};

std::unordered_set<const Node*> InputsOfSaverOps(const Model& model) {
  constexpr auto kOps = std::to_array<std::string_view>(
      {"Save", "SaveV2", "SaveSlices", "Restore", "RestoreV2", "RestoreSlice", "MergeV2Checkpoints"});
  std::unordered_set<const Node*> inputs;
  for (const Node* node : Node::AllIn(model)) {
    if (std::ranges::find(kOps, node->op()) == kOps.end()) continue;
    for (const Source& input : node->inputs()) {
      if (!input.control) inputs.insert(input.node);
    }
  }
  return inputs;
}

int64_t BytesOfConstant(const Document& document, const tensorflow::TensorProto& tensor, int64_t elements) {
  const int64_t width = ByteWidth(tensor.dtype());
  if (width > 0) return std::min(elements, std::numeric_limits<int64_t>::max() / width) * width;
  auto bytes = static_cast<int64_t>(document.ContentOf(tensor).size);
  for (const std::string& text : tensor.string_val()) bytes += static_cast<int64_t>(text.size());
  return bytes;
}

// Leaves out what every model holds for its own bookkeeping.
std::vector<PolicyTensor> PolicyTensorsOf(const Model& model) {
  std::vector<PolicyTensor> tensors;
  for (const StoredTensor& tensor : Checkpoint::Of(model).tensors()) {
    if (tensor.name != kObjectGraphKey)
      tensors.push_back({.key = tensor.name, .dtype = tensor.dtype, .bytes = tensor.size});
  }
  const std::unordered_set<const Node*> for_saver = InputsOfSaverOps(model);
  for (const Node* node : Node::AllIn(model)) {
    const tensorflow::TensorProto* tensor = ConstantOf(node);
    if (tensor == nullptr || for_saver.contains(node)) continue;
    const int64_t elements = Shape(tensor->tensor_shape()).Elements().value_or(0);
    if (elements < 2) continue;
    tensors.push_back(
        {.node = node, .dtype = tensor->dtype(), .bytes = BytesOfConstant(*model.document(), *tensor, elements)});
  }
  return tensors;
}

// "3.1 MiB, above the limit of 2.0 MiB"; in bytes where rounding would make the two look equal.
std::string SizeAboveLimit(uint64_t bytes, uint64_t limit) {
  if (HumanBytes(bytes) == HumanBytes(limit)) return fmt::format("{} bytes, above the limit of {}", bytes, limit);
  return fmt::format("{}, above the limit of {}", HumanBytes(bytes), HumanBytes(limit));
}

void WithinSizeLimits(const Model& model, Reporter& out) {
  if (const auto* limit = out.options().Get<int64_t>("total")) {
    if (const uint64_t bytes = TotalBytes(FilesOf(model)); bytes > static_cast<uint64_t>(*limit)) {
      out.Add(InFile(model.source().file), "total", "the model's files take {}", SizeAboveLimit(bytes, *limit));
    }
  }
  if (const auto* limit = out.options().Get<int64_t>("tensor")) {
    for (const PolicyTensor& tensor : PolicyTensorsOf(model)) {
      if (tensor.bytes <= *limit) continue;
      out.Add(tensor.PlaceIn(model), tensor.Subject(), "{} takes {}", tensor.Describe(),
              SizeAboveLimit(tensor.bytes, *limit));
    }
  }
  if (const auto* limit = out.options().Get<int64_t>("nodes")) {
    for (const Program& program : Program::AllIn(model)) {
      const auto count = static_cast<int64_t>(program.node_count());
      if (count <= *limit) continue;
      const int64_t in_functions = count - static_cast<int64_t>(program.top().nodes().size());
      out.Add(program.is_bare() ? At(program.document().root()) : At(*program.graph_def()), "nodes",
              "the graph has {}{}, above the limit of {}", Counted(count, "node"),
              in_functions > 0 ? fmt::format(" ({} in functions)", in_functions) : "", *limit);
    }
  }
}

void NoDeniedDtype(const Model& model, Reporter& out) {
  const auto* denied = out.options().Get<std::vector<DataType>>("deny");
  if (denied == nullptr || denied->empty()) return;
  for (const PolicyTensor& tensor : PolicyTensorsOf(model)) {
    if (std::ranges::find(*denied, tensor.dtype) == denied->end()) continue;
    out.Add(tensor.PlaceIn(model), tensor.Subject(), "{} is {}, which the policy denies", tensor.Describe(),
            TypeName(tensor.dtype));
  }
}

void NoDeniedOp(const Model& model, Reporter& out) {
  const auto* deny = out.options().Get<std::vector<Pattern>>("deny");
  const auto* allow = out.options().Get<std::vector<Pattern>>("allow");
  if (deny == nullptr && allow == nullptr) return;
  struct Uses {
    const Node* first = nullptr;
    int64_t count = 0;
  };
  std::map<std::string_view, Uses> uses_by_op;
  for (const Node* node : Node::AllIn(model)) {
    // A function that takes the name of an op must not hide that op.
    if (node->callee() != nullptr && model.ops().Find(node->op()) == nullptr) continue;
    ++uses_by_op.try_emplace(node->op(), Uses{node}).first->second.count;
  }
  for (const auto& [op, uses] : uses_by_op) {
    if ((deny != nullptr && !MatchesAny(*deny, op)) || (allow != nullptr && MatchesAny(*allow, op))) continue;
    out.Add(uses.first->place().Field("op"), op, "op '{}' is {}, but {}{} it", op,
            deny != nullptr ? "denied by the policy" : "not on the policy's allow list", uses.first->Describe(),
            uses.count > 1 ? fmt::format(" and {} more use", uses.count - 1) : " uses");
  }
}

constexpr auto kDeniedOpOptions = std::to_array<OptionSpec>({
    {"deny", OptionSpec::Type::kPatterns, "The ops that are denied. With `allow` alone, all are."},
    {"allow", OptionSpec::Type::kPatterns, "The ops that are allowed, also if `deny` matches them."},
});

constexpr auto kMaxSizeOptions = std::to_array<OptionSpec>({
    {"total", OptionSpec::Type::kSize, "The limit for all the model's files together, such as `200MiB` or `1.5GB`."},
    {"tensor", OptionSpec::Type::kSize, "The limit for one stored tensor, with all its slices."},
    {"nodes", OptionSpec::Type::kCount, "The limit for the nodes of one graph, with those of all its functions."},
});

constexpr auto kDeniedDtypeOptions = std::to_array<OptionSpec>({
    {"deny", OptionSpec::Type::kDtypes, "The dtypes that are denied, by their names in Python: `float64`, `string`."},
});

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
        .options = kDeniedOpOptions,
    },
    {
        .id = "policy/max-size",
        .summary = "A model, a tensor or a graph is larger than the policy allows.",
        .details =
            "A figure is above its limit; one that equals it passes. A stored tensor is an entry of the checkpoint "
            "other than its object graph, or a constant of two or more elements that does not feed a save or "
            "restore op. A constant counts as its elements times their width, however briefly the file spells it. "
            "The subject is `total`, `nodes` or the tensor's name. The rule is silent until an option is given.",
        .help = "make the model smaller, or raise the limit for it with an override",
        .check = WithinSizeLimits,
        .options = kMaxSizeOptions,
    },
    {
        .id = "policy/denied-dtype",
        .summary = "A stored tensor has a dtype that the policy does not allow.",
        .details = "A stored tensor is an entry of the checkpoint other than its object graph, or a constant of two or "
                   "more elements that does not feed a save or restore op. So denying `string` does not hit the names "
                   "that every model keeps for its saver. The rule is silent until an option is given.",
        .help = "cast the tensor to an allowed dtype before you export the model",
        .check = NoDeniedDtype,
        .options = kDeniedDtypeOptions,
    },
};

}  // namespace

RuleTable PolicyContentRules() { return kPolicyContentRules; }

}  // namespace modellint
