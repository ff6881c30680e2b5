#include "formats/tensorflow/shapes/frame.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "formats/tensorflow/shapes/op_table.h"

namespace modellint::shapes {

Frame::Frame(const Plan& plan, std::vector<Fact> arguments)
    : plan_(&plan), arguments_(std::move(arguments)), facts_(plan.first_slot.back()) {}

Fact Frame::Of(const Source& source) const {
  if (!source.resolved() || source.count != 1 || source.port < 0) return {};
  if (source.node == nullptr) {
    return static_cast<size_t>(source.argument) < arguments_.size() ? arguments_[source.argument] : Fact{};
  }
  const size_t index = source.node->index();
  const size_t slot = plan_->first_slot[index] + static_cast<size_t>(source.port);
  return slot < plan_->first_slot[index + 1] ? facts_[slot] : Fact{};
}

std::span<Fact> Frame::OutputsOf(const Node& node) {
  const size_t index = node.index();
  return std::span(facts_).subspan(plan_->first_slot[index], plan_->first_slot[index + 1] - plan_->first_slot[index]);
}

void Frame::Forget(const Node& node) { std::ranges::fill(OutputsOf(node), Fact{}); }

bool Frame::Load(const Node& node) {
  const Model& model = graph().program().model();
  if (!node.input_ports().known() || node.is_ambiguous() || (model.HasBrokenParts() && model.IsBroken(node.def())))
    return false;
  inputs_.clear();
  for (const Source& source : node.inputs()) {
    if (source.control) continue;
    if (source.count != 1) return false;
    inputs_.push_back(Of(source));
  }
  return static_cast<int64_t>(inputs_.size()) == node.input_ports().size();
}

std::optional<Objection> Frame::Apply(const Node& node, Pool& pool, Stage stage, bool certain) {
  const OpShapes* row = plan_->rows[node.index()];
  if (row == nullptr) return std::nullopt;
  OpContext op(node, inputs_, OutputsOf(node), pool, stage, certain);
  row->Apply(op);
  if (op.ok()) return std::nullopt;
  Forget(node);
  return op.objection()->kind == Objection::Kind::kSilent ? std::nullopt : op.objection();
}

bool Frame::IsGuarded(const Node& node) {
  const bool is_guarded = !guarded_.empty() && std::ranges::any_of(node.inputs(), [this](const Source& source) {
    return source.node != nullptr && guarded_[source.node->index()];
  });
  if (is_guarded || node.op().ends_with("Switch")) {
    guarded_.resize(graph().nodes().size());
    guarded_[node.index()] = true;
  }
  return is_guarded;
}

bool Frame::Blame(const Node& node, const ShapeConflict& conflict) {
  if (!blamed_.insert(conflict.node).second) return false;
  if (conflict.kind == ShapeConflict::Kind::kAttr) return true;
  const size_t node_count = graph().nodes().size();
  suspicions_.resize(node_count + arguments_.size());
  suspicions_[node.index()] = Suspicion::kConflict;
  bool is_new = true;
  std::vector<size_t> traced;
  std::vector<const Node*> pending = {&node};
  while (!pending.empty()) {
    const Node* consumer = pending.back();
    pending.pop_back();
    for (const Source& source : consumer->inputs()) {
      if (Of(source) == Fact{}) continue;
      const size_t index = source.node != nullptr ? source.node->index() : node_count + source.argument;
      is_new = is_new && suspicions_[index] != Suspicion::kSuspect;
      if (suspicions_[index] != Suspicion::kNone) continue;
      suspicions_[index] = Suspicion::kBeingTraced;
      traced.push_back(index);
      if (source.node != nullptr) pending.push_back(source.node);
    }
  }
  for (const size_t index : traced) suspicions_[index] = Suspicion::kSuspect;
  return is_new;
}

}  // namespace modellint::shapes
