#include "formats/tensorflow/restore/restore_plan.h"

#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include "base/text.h"
#include "formats/tensorflow/restore/restore_source.h"
#include "formats/tensorflow/restore/saver.h"
#include "formats/tensorflow/restore/variables.h"

namespace modellint {
namespace {

NeededTensor NeedOf(const RestoredTensor& tensor) {
  NeededTensor need{tensor.variable != nullptr ? tensor.variable : tensor.op, tensor.key, tensor.dtype, Shape()};
  if (tensor.op->op() != "RestoreV2") need.v1_op = tensor.op;
  if (!tensor.spec.empty()) {
    need.sliced = true;
    const auto spec = ParseSliceSpec(tensor.spec);
    if (spec && SliceDims(spec->full_dims, spec->extents)) need.shape = Shape(spec->full_dims);
  } else if (tensor.variable != nullptr && tensor.must_fit) {
    need.shape = ShapeOfVariableNode(*tensor.variable);
  }
  return need;
}

std::vector<NeededTensor> NeedsOfNodes(const Model& model, const std::vector<const Node*>& nodes) {
  std::vector<NeededTensor> needs;
  for (const RestoredTensor& tensor : TensorsRestoredBy(nodes)) {
    if (!model.IsBroken(tensor.op->def())) needs.push_back(NeedOf(tensor));
  }
  return needs;
}

// What the saver would read that TensorFlow builds for a graph without one.
std::vector<NeededTensor> NeedsOfVariables(const Program& program) {
  std::vector<NeededTensor> needs;
  for (const Variable& variable : Variable::AllIn(program)) {
    if (!variable.global || variable.node == nullptr || program.model().IsBroken(*variable.def)) continue;
    NeededTensor need{variable.node, variable.default_key(), variable.dtype(), variable.shape()};
    if (variable.def->has_save_slice_info_def()) {
      const auto& full_shape = variable.def->save_slice_info_def().full_shape();
      need.shape = Shape(std::vector<int64_t>(full_shape.begin(), full_shape.end()));
      need.sliced = true;
    }
    needs.push_back(std::move(need));
  }
  if (!Variable::AllIn(program).empty()) return needs;
  for (const Node& node : program.top().nodes()) {
    if (IsVariableNode(node)) needs.push_back({&node, node.name(), node.TypeAttr("dtype"), ShapeOfVariableNode(node)});
  }
  return needs;
}

// A GraphDef has no SaverDef to tell its saver's nodes from those of `init_from_checkpoint`, but their names do.
std::vector<const Node*> NodesOutsideInitializers(const Graph& graph) {
  std::vector<const Node*> nodes;
  for (const Node& node : graph.nodes()) {
    if (!Contains(node.name(), "checkpoint_initializer")) nodes.push_back(&node);
  }
  return nodes;
}

// The C++ loader restores a TF2 export with the ops in its restore function, which also read tables and other state
// that is no variable. Only those count that are handed the file name as it is.
std::vector<const Node*> RestoresInFunctions(const Program& program, const Saver& saver) {
  std::vector<const Node*> nodes = Reach(program, std::array{saver.restore}, {.enter_functions = true}).nodes();
  std::erase_if(nodes, [](const Node* node) {
    return !IsRestoreNode(*node) || node->DataInput(0) == nullptr || node->DataInput(0)->argument < 0;
  });
  return nodes;
}

std::optional<std::vector<NeededTensor>> NeedsOfProgram(const Program& program, const RestoreSource& source) {
  const Model& model = program.model();
  const bool warm_start = source.warm_start != nullptr;
  if (const Saver* saver = Saver::Of(program)) {
    if (!saver->sound() || !saver->restoring) return std::nullopt;
    // Where the objects have already been found at fault, the restore function would only repeat that.
    const bool in_functions = program.is_object_based() && !warm_start && !model.HasBrokenParts() &&
                              source.checkpoint.object_graph() != nullptr;
    return NeedsOfNodes(model, in_functions ? RestoresInFunctions(program, *saver) : saver->restoring->nodes());
  }
  if (program.is_object_based()) return std::nullopt;
  // TensorFlow loads such a SavedModel with a default saver, if it has variables.
  if (!warm_start && (!program.in_saved_model() || Variable::AllIn(program).empty())) return std::nullopt;
  if (program.meta_graph() == nullptr) {
    std::vector<NeededTensor> needs = NeedsOfNodes(model, NodesOutsideInitializers(program.top()));
    if (!needs.empty()) return needs;
  }
  return NeedsOfVariables(program);
}

struct RestorePlans {
  explicit RestorePlans(const Model& model) {
    for (const Program& program : Program::AllIn(model)) {
      for (const RestoreSource& source : RestoreSource::AllIn(model)) {
        if (!source.checkpoint.sound()) continue;
        auto needs = NeedsOfProgram(program, source);
        if (needs) plans.push_back({program, source, std::move(*needs)});
      }
    }
  }

  std::vector<RestorePlan> plans;
};

}  // namespace

const std::vector<RestorePlan>& RestorePlan::AllIn(const Model& model) { return model.Derived<RestorePlans>().plans; }

}  // namespace modellint
