#include "formats/tensorflow/shapes/calls.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "formats/tensorflow/graph/program.h"

namespace modellint::shapes {
namespace {

// A loop whose variables still change after so many rounds gives unknown shapes.
constexpr int kMaxLoopRounds = 6;

enum class CallKind : uint8_t { kNone, kPlain, kIf, kCase, kWhile };

CallKind KindOf(const Node& node) {
  const std::string_view op = node.op();
  if (node.callee() != nullptr || op == "StatefulPartitionedCall" || op == "PartitionedCall") return CallKind::kPlain;
  if (op == "If" || op == "StatelessIf") return CallKind::kIf;
  if (op == "Case" || op == "StatelessCase") return CallKind::kCase;
  return op == "While" || op == "StatelessWhile" ? CallKind::kWhile : CallKind::kNone;
}

std::optional<int64_t> ScalarValue(const Fact& fact) {
  if (fact.values == nullptr || !fact.dims->empty() || fact.values->front() == kAnyValue) return std::nullopt;
  return fact.values->front();
}

// Each method gives the node's outputs, which are empty if unknown, or nothing while a lookup is open.
class Call {
 public:
  using Facts = std::vector<Fact>;

  Call(const Node& node, std::span<const Fact> inputs, bool certain, const CallLookup& lookup, Pool& pool)
      : node_(node), inputs_(inputs), certain_(certain), lookup_(lookup), pool_(pool) {}

  std::optional<Facts> Plain() const {
    return Run(node_.callee() != nullptr ? node_.callee() : Function("f"), inputs_, certain_);
  }

  std::optional<Facts> If() const {
    const auto branch = [this](size_t i) { return Function(i == 0 ? "else_branch" : "then_branch"); };
    const std::optional<int64_t> condition = Selector();
    return condition ? OneOf(*condition != 0 ? 1 : 0, 1, branch) : OneOf(0, 2, branch);
  }

  std::optional<Facts> Case() const {
    const tensorflow::AttrValue* attr = node_.Attr("branches");
    if (attr == nullptr || attr->list().func().empty()) return Facts();
    const auto branch = [this, attr](size_t i) {
      return node_.graph().program().FindFunction(attr->list().func(static_cast<int>(i)).name());
    };
    const auto count = static_cast<size_t>(attr->list().func_size());
    const std::optional<int64_t> index = Selector();
    // Any index out of range takes the last branch.
    return index ? OneOf(std::min(static_cast<size_t>(*index), count - 1), 1, branch) : OneOf(0, count, branch);
  }

  // The first round is followed with the exact inputs, and later ones with what all rounds so far have in common.
  std::optional<Facts> While() const {
    Facts state(inputs_.begin(), inputs_.end());
    const std::optional<Facts> condition = Run(Function("cond"), state, certain_);
    if (!condition) return std::nullopt;
    const bool is_entered = condition->size() == 1 && ScalarValue(condition->front()).value_or(0) != 0;
    for (int round = 0; round < kMaxLoopRounds; ++round) {
      std::optional<Facts> next = Run(Function("body"), state, certain_ && is_entered && round == 0);
      if (!next) return std::nullopt;
      Facts relaxed = Relaxed(state, *next);
      if (relaxed == state || relaxed.empty()) return relaxed;
      state = std::move(relaxed);
    }
    return Facts();
  }

 private:
  const Graph* Function(std::string_view attr) const {
    const tensorflow::AttrValue* value = node_.Attr(attr);
    return value != nullptr ? node_.graph().program().FindFunction(value->func().name()) : nullptr;
  }

  std::optional<int64_t> Selector() const { return inputs_.empty() ? std::nullopt : ScalarValue(inputs_.front()); }

  std::optional<Facts> Run(const Graph* function, std::span<const Fact> arguments, bool certain) const {
    if (function == nullptr) return Facts();
    const Facts* results = lookup_(*function, arguments, certain);
    return results != nullptr ? std::optional(*results) : std::nullopt;
  }

  Facts Relaxed(const Facts& a, const Facts& b) const {
    Facts facts(a.size() == b.size() ? a.size() : 0);
    for (size_t i = 0; i < facts.size(); ++i) facts[i] = pool_.Relax(a[i], b[i]);
    return facts;
  }

  std::optional<Facts> OneOf(size_t first, size_t count, const std::function<const Graph*(size_t)>& branch) const {
    if (inputs_.empty()) return Facts();
    std::optional<Facts> common;
    for (size_t i = first; i < first + count; ++i) {
      const std::optional<Facts> results = Run(branch(i), inputs_.subspan(1), certain_ && count == 1);
      if (!results) return std::nullopt;
      common = common ? Relaxed(*common, *results) : *results;
    }
    return common;
  }

  const Node& node_;
  std::span<const Fact> inputs_;
  bool certain_;
  const CallLookup& lookup_;
  Pool& pool_;
};

}  // namespace

bool RunsFunctions(const Node& node, Stage stage) {
  if (stage == Stage::kRun) return KindOf(node) != CallKind::kNone;
  return KindOf(node) == CallKind::kPlain && node.BoolAttr("_disable_call_shape_inference") != true;
}

bool InferCall(const Node& node, std::span<const Fact> inputs, bool certain, const CallLookup& lookup, Pool& pool,
               std::span<Fact> outputs) {
  const Call call(node, inputs, certain, lookup, pool);
  std::optional<std::vector<Fact>> results = std::vector<Fact>();
  switch (KindOf(node)) {
    case CallKind::kPlain:
      results = call.Plain();
      break;
    case CallKind::kIf:
      results = call.If();
      break;
    case CallKind::kCase:
      results = call.Case();
      break;
    case CallKind::kWhile:
      results = call.While();
      break;
    case CallKind::kNone:
      break;
  }
  if (results && results->size() == outputs.size()) std::ranges::copy(*results, outputs.begin());
  return results.has_value();
}

}  // namespace modellint::shapes
