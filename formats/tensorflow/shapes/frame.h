#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "formats/tensorflow/shapes/facts.h"
#include "formats/tensorflow/shapes/inference.h"
#include "formats/tensorflow/shapes/op_context.h"
#include "formats/tensorflow/shapes/plan.h"

namespace modellint::shapes {

// What is known about the tensors of one graph, for one set of arguments. All is unknown at first.
class Frame {
 public:
  Frame(const Plan& plan, std::vector<Fact> arguments);

  const Plan& plan() const { return *plan_; }
  const Graph& graph() const { return *plan_->graph; }
  const std::vector<Fact>& arguments() const { return arguments_; }

  Fact Of(const Source& source) const;
  // Empty for a node with too many outputs to follow.
  std::span<Fact> OutputsOf(const Node& node);
  void Forget(const Node& node);

  // Collects the node's data inputs. False if the node is broken or they are not the ones that its op takes.
  bool Load(const Node& node);
  std::span<const Fact> inputs() const { return inputs_; }
  // Applies the op's row, if it has one, to the loaded inputs.
  std::optional<Objection> Apply(const Node& node, Pool& pool, Stage stage, bool certain);

  // Whether the node follows from a Switch, and so may not run. Ask for each node, in the plan's order.
  bool IsGuarded(const Node& node);

  // Notes a conflict at the node, or in a function behind it. False if it may have the same cause as an earlier one,
  // because both lie at one node or follow from one tensor.
  bool Blame(const Node& node, const ShapeConflict& conflict);

 private:
  enum class Suspicion : uint8_t { kNone, kBeingTraced, kSuspect, kConflict };

  const Plan* plan_;
  std::vector<Fact> arguments_;
  std::vector<Fact> facts_;
  std::vector<Fact> inputs_;
  std::vector<bool> guarded_;  // By node index. Empty until there is a Switch.
  std::set<const Node*> blamed_;
  std::vector<Suspicion> suspicions_;  // By node index, then by argument. Empty until the first conflict.
};

}  // namespace modellint::shapes
