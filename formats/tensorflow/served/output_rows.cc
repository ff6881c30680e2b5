#include "formats/tensorflow/served/output_rows.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <vector>

#include "base/wildcard.h"
#include "formats/tensorflow/served/numbers.h"
#include "formats/tensorflow/served/origins.h"
#include "formats/tensorflow/shapes/inference.h"

namespace modellint {
namespace {

// Whether it has as many rows as its first input.
bool KeepsRows(const Node& node) {
  const std::string_view op = node.op();
  if (op == "MatMul") return node.BoolAttr("transpose_a") == false;
  if (op == "Squeeze") {
    const auto* axes = node.Attr("squeeze_dims");
    return axes != nullptr && !axes->list().i().empty() && std::ranges::count(axes->list().i(), 0) == 0;
  }
  if (MatchesWildcards("ExpandDims ArgMax ArgMin Sum Mean Max Min", op)) return FixedNumberAt(node, 1).value_or(0) > 0;
  // A broadcast could add dimensions in front, but not against one number.
  if (MatchesWildcards("Add AddV2 Sub Mul RealDiv Maximum Minimum Greater Less", op))
    return FixedNumberAt(node, 1).has_value();
  return MatchesWildcards(
      "Cast BiasAdd Relu Relu6 LeakyRelu Elu Selu Tanh Sigmoid Softmax LogSoftmax Softplus Exp Log Abs Neg Square Sqrt "
      "Round Floor AsString Conv2D DepthwiseConv2dNative MaxPool AvgPool EnsureShape CheckNumerics TopKV2",
      op);
}

// The last node before a tensor that does not simply keep the rows of an input.
std::optional<Origin> RowSetterOf(const Graph& graph, const Source& tensor) {
  constexpr int kMostGathers = 8;
  Origins from = OriginsOf(graph, &tensor, {.hands_on = KeepsRows});
  for (int gathers = 0; gathers < kMostGathers && from.Only() != nullptr; ++gathers) {
    const Node& node = *from.Only();
    const bool has_rows_of_indices = MatchesWildcards("Gather GatherNd ResourceGather LookupTableFindV2", node.op()) ||
                                     (node.op() == "GatherV2" && FixedNumberAt(node, 2) == 0);
    if (!has_rows_of_indices) return from.all.front();
    from = OriginsOf(node, 1, {.hands_on = KeepsRows});
  }
  return std::nullopt;
}

bool ValuesDecideRows(const Origin& origin) {
  const std::string_view op = origin.node->op();
  if (op.starts_with("StringSplit")) return origin.port < 2;
  return origin.port == 0 && MatchesWildcards("Where Unique UniqueWithCounts NonMaxSuppression* ListDiff", op);
}

}  // namespace

std::optional<RowChange> FindRowChange(const Signature& signature) {
  const Graph& top = signature.program.top();
  std::vector<FedShape> feeds;
  for (const auto& input : signature.def.inputs()) {
    const Source source = top.Resolve(input.value().name());
    std::vector<int64_t> dims = Shape(input.value().tensor_shape()).dims();
    if (!source.resolved()) return std::nullopt;
    if (!dims.empty()) dims.front() = kTriedBatch;
    feeds.push_back({source.node, source.port, dims.empty() ? Shape() : Shape(dims)});
  }
  std::map<std::string_view, Source> by_key;
  for (const auto& output : signature.def.outputs()) by_key[output.key()] = top.Resolve(output.value().name());
  std::vector<Source> outputs;
  for (const auto& [key, source] : by_key) {
    if (!source.resolved()) return std::nullopt;
    outputs.push_back(source);
  }
  if (feeds.empty()) return std::nullopt;
  const FedInference inference = InferWithFeeds(signature.program, feeds, outputs);
  size_t position = 0;
  for (const auto& [key, source] : by_key) {
    const Shape& shape = inference.outputs[position++];
    const int64_t rows = shape.rank() > 0 && inference.conflicts.empty() ? shape.dims().front() : Shape::kUnknown;
    if (rows == kTriedBatch) continue;
    const std::optional<Origin> setter = RowSetterOf(top, source);
    if (rows >= 0) return RowChange{key, setter ? setter->node : nullptr, rows};
    if (setter && ValuesDecideRows(*setter)) return RowChange{key, setter->node, std::nullopt};
  }
  return std::nullopt;
}

}  // namespace modellint
