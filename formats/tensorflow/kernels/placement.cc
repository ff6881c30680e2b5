#include "formats/tensorflow/kernels/placement.h"

#include <string_view>
#include <unordered_set>
#include <vector>

#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/per_program.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/reach.h"
#include "formats/tensorflow/graph/signatures.h"
#include "formats/tensorflow/served/shared_trunk.h"
#include "model/protobuf/map_entries.h"

namespace modellint {
namespace {

constexpr std::string_view kMustCompileAttr = "_XlaMustCompile";

// Whether the functions that the node names go to XLA or a TPU, or only the one for the device at hand is kept.
bool TakesFunctionsElsewhere(const Node& node) {
  const Node* selector = node.InputNode(0);
  return node.BoolAttr(kMustCompileAttr).value_or(false) ||
         (node.callee() == nullptr && (node.op().starts_with("Xla") || node.op().starts_with("TPU"))) ||
         (selector != nullptr && selector->op() == "DeviceIndex");
}

// Of two implementations of one interface, such as Keras's LSTM, TensorFlow picks the one for the device.
bool RunsElsewhere(const Graph& function) {
  const auto* compiled = Lookup(function.function()->attr(), kMustCompileAttr);
  const auto* device = Lookup(function.function()->attr(), "api_preferred_device");
  return (compiled != nullptr && compiled->b()) || (device != nullptr && device->s() == "GPU");
}

// A graph without signatures does not say what is fetched. Take the nodes that nothing reads, but no call among them
// unless there is nothing else: TensorFlow's own outputs are never the calls themselves.
std::vector<const Node*> LikelyFetches(const Graph& top) {
  std::vector<bool> is_read(top.nodes().size());
  for (const Node& node : top.nodes()) {
    for (const Source& source : node.inputs()) {
      if (source.node != nullptr) is_read[source.node->index()] = true;
    }
  }
  std::vector<const Node*> calls;
  std::vector<const Node*> others;
  for (const Node& node : top.nodes()) {
    if (!is_read[node.index()]) (node.ReferencedFunctions().empty() ? others : calls).push_back(&node);
  }
  return others.empty() ? calls : others;
}

std::vector<const Node*> NeededAtTopLevel(const Program& program) {
  std::vector<const Node*> roots;
  if (Signature::AllIn(program).empty() && !program.is_object_based()) roots = LikelyFetches(program.top());
  roots.push_back(InitOpOf(program));
  if (const tensorflow::MetaGraphDef* meta_graph = program.meta_graph()) {
    roots.push_back(program.top().Find(NodeNameOf(meta_graph->saver_def().restore_op_name())));
  }
  std::vector<const Node*> needed = Reach(program, roots).nodes();
  ForEachNewlyServed(program, [&](const Signature& /*signature*/, const Reach& served) {
    needed.insert(needed.end(), served.nodes().begin(), served.nodes().end());
  });
  return needed;
}

std::vector<const Node*> NeededInBody(const Graph& function) {
  std::vector<const Node*> roots;
  for (const auto& result : function.function()->ret()) roots.push_back(function.Resolve(result.value()).node);
  for (const auto& output : function.function()->control_ret()) roots.push_back(function.Find(output.value()));
  for (const Node& node : function.nodes()) {
    if (node.op_def() != nullptr && node.op_def()->is_stateful()) roots.push_back(&node);
  }
  return Reach(function.program(), roots).nodes();
}

}  // namespace

Placement::Placement(const Program& program) : uses_(program.node_count(), Use::kNone) {
  // A session places the whole top level.
  for (const Node& node : program.top().nodes()) uses_[node.id()] = Use::kPlaced;
  std::unordered_set<const Graph*> entered;
  for (std::vector<const Node*> pending = NeededAtTopLevel(program); !pending.empty();) {
    const Node& node = *pending.back();
    pending.pop_back();
    if (IsNeeded(node)) continue;
    uses_[node.id()] = Use::kNeeded;
    for (const Graph* function : node.ReferencedFunctions()) {
      if (TakesFunctionsElsewhere(node) || RunsElsewhere(*function) || !entered.insert(function).second) continue;
      const std::vector<const Node*> needed = NeededInBody(*function);
      pending.insert(pending.end(), needed.begin(), needed.end());
      // A session prunes a body before it places it, and tf.saved_model.load does not.
      if (!program.is_object_based()) continue;
      for (const Node& inner : function->nodes()) uses_[inner.id()] = Use::kPlaced;
    }
  }
}

const Placement& Placement::Of(const Program& program) { return DerivedFrom<Placement>(program); }

}  // namespace modellint
