#include "formats/tensorflow/saved_model/entry_points.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "formats/tensorflow/graph/call_graph.h"
#include "formats/tensorflow/graph/per_program.h"
#include "formats/tensorflow/graph/signatures.h"
#include "formats/tensorflow/served/shared_trunk.h"

namespace modellint {
namespace {

bool IsResourceHook(std::string_view child) {
  return child == "_create_resource" || child == "_initialize" || child == "_destroy_resource";
}

// For each object, what calls it if it is a function.
std::vector<EntryPoint> TriggersOfObjects(const tensorflow::SavedObjectGraph& objects) {
  std::vector<EntryPoint> entry_points(objects.nodes_size(), EntryPoint::kServe);
  const auto set = [&](int id, EntryPoint entry_point) {
    if (id >= 0 && id < objects.nodes_size()) entry_points[id] = entry_point;
  };
  for (const tensorflow::SavedObject& object : objects.nodes()) {
    for (const auto& saveable : object.saveable_objects()) {
      set(saveable.value().save_function(), EntryPoint::kSave);
      set(saveable.value().restore_function(), EntryPoint::kRestore);
    }
    for (const auto& child : object.children()) {
      if (!object.registered_saver().empty()) set(child.node_id(), EntryPoint::kSave);
      if (object.has_resource() && IsResourceHook(child.local_name())) set(child.node_id(), EntryPoint::kInit);
    }
  }
  // A function also holds each of its traces as a child.
  for (int id = 0; id < objects.nodes_size(); ++id) {
    if (!objects.nodes(id).has_function() || entry_points[id] == EntryPoint::kServe) continue;
    for (const auto& child : objects.nodes(id).children()) set(child.node_id(), entry_points[id]);
  }
  return entry_points;
}

std::string_view RoleOfTrace(EntryPoint entry_point) {
  constexpr std::array<std::string_view, 4> kRoles = {"a function of the loaded object", "the set-up of a resource",
                                                      "an object's restore function", "an object's save function"};
  return kRoles.at(static_cast<size_t>(entry_point));
}

}  // namespace

EntryPoints::EntryPoints(const Program& program) : program_(program) {
  for (Reached& reached : reached_) {
    reached.top_nodes.resize(program.top().nodes().size());
    reached.functions.resize(program.graphs().size());
  }
  if (program.meta_graph() == nullptr) return;
  ForEachNewlyServed(program, [&](const Signature& signature, const Reach& served) {
    AddTopLevel(EntryPoint::kServe, fmt::format("signature '{}'", signature.name), served);
  });
  const tensorflow::SaverDef& saver = program.meta_graph()->saver_def();
  AddTopLevel(EntryPoint::kInit, "the init op", InitOpOf(program));
  AddTopLevel(EntryPoint::kRestore, "the restore op", program.top().Find(NodeNameOf(saver.restore_op_name())));
  AddTopLevel(EntryPoint::kSave, "the save op", program.top().Find(NodeNameOf(saver.save_tensor_name())));
  // Chains from the top level are found first, as those are what a server runs.
  constexpr std::array kAll = {EntryPoint::kServe, EntryPoint::kInit, EntryPoint::kRestore, EntryPoint::kSave};
  for (const EntryPoint entry_point : kAll) EnterCallees(entry_point);
  AddTraces();
  for (const EntryPoint entry_point : kAll) EnterCallees(entry_point);
}

const EntryPoints& EntryPoints::Of(const Program& program) { return DerivedFrom<EntryPoints>(program); }

const EntryPoints::Step* EntryPoints::StepTo(EntryPoint entry_point, const Node& node) const {
  const Reached& reached = reached_.at(static_cast<size_t>(entry_point));
  const Graph& graph = node.graph();
  const Step& step = graph.is_function() ? reached.functions[graph.index()] : reached.top_nodes[node.index()];
  return step.root != nullptr ? &step : nullptr;
}

std::optional<EntryPoint> EntryPoints::FirstToRun(std::initializer_list<EntryPoint> entry_points,
                                                  const Node& node) const {
  const auto* found =
      std::ranges::find_if(entry_points, [&](EntryPoint entry_point) { return Runs(entry_point, node); });
  return found != entry_points.end() ? std::optional(*found) : std::nullopt;
}

std::string EntryPoints::ChainTo(EntryPoint entry_point, const Node& node) const {
  constexpr size_t kShownSteps = 6;
  std::vector<std::string> steps;
  if (node.graph().is_function()) steps.push_back(fmt::format("node '{}'", node.name()));
  const Node* at = &node;
  for (; at != nullptr && steps.size() < kShownSteps; at = StepTo(entry_point, *at)->from) {
    steps.push_back(at->graph().is_function() ? at->graph().Describe() : at->Describe());
  }
  std::string chain = *StepTo(entry_point, node)->root + (at != nullptr ? " -> ..." : "");
  std::ranges::reverse(steps);
  for (const std::string& step : steps) chain.append(" -> ").append(step);
  return chain;
}

void EntryPoints::AddTopLevel(EntryPoint entry_point, std::string root, const Reach& reach) {
  const std::string& kept = roots_.emplace_back(std::move(root));
  for (const Node* node : reach.nodes()) {
    Step& step = reached_.at(static_cast<size_t>(entry_point)).top_nodes[node->index()];
    const Node* from = reach.ReachedFrom(*node);
    if (step.root == nullptr) step = {&kept, from != node ? from : nullptr};
  }
}

void EntryPoints::AddTopLevel(EntryPoint entry_point, std::string_view role, const Node* root) {
  AddTopLevel(entry_point, std::string(role), Reach(program_, std::array{root}));
}

void EntryPoints::AddTraces() {
  const tensorflow::SavedObjectGraph& objects = program_.meta_graph()->object_graph_def();
  std::array<const std::string*, 4> roles{};
  for (size_t i = 0; i < roles.size(); ++i) roles.at(i) = &roots_.emplace_back(RoleOfTrace(static_cast<EntryPoint>(i)));
  std::unordered_set<std::string_view> owned;
  const auto add = [&](const std::string& trace, EntryPoint entry_point) {
    owned.insert(trace);
    Enter(entry_point, program_.FindFunction(trace), {.root = roles.at(static_cast<size_t>(entry_point))});
  };
  const std::vector<EntryPoint> entry_points = TriggersOfObjects(objects);
  for (int id = 0; id < objects.nodes_size(); ++id) {
    const tensorflow::SavedObject& object = objects.nodes(id);
    for (const std::string& trace : object.function().concrete_functions()) add(trace, entry_points[id]);
    if (object.has_bare_concrete_function())
      add(object.bare_concrete_function().concrete_function_name(), entry_points[id]);
  }
  for (const auto& trace : objects.concrete_functions()) {
    if (!owned.contains(trace.key())) add(trace.key(), EntryPoint::kServe);
  }
}

void EntryPoints::Enter(EntryPoint entry_point, const Graph* function, Step step) {
  Reached& reached = reached_.at(static_cast<size_t>(entry_point));
  if (function == nullptr || reached.functions[function->index()].root != nullptr) return;
  reached.functions[function->index()] = step;
  reached.pending.push_back(function);
}

void EntryPoints::EnterCallees(EntryPoint entry_point) {
  const CallGraph& calls = CallGraph::Of(program_);
  const auto enter_from = [&](const Graph& graph) {
    for (const Call* call : calls.CallsFrom(graph)) {
      if (const Step* step = StepTo(entry_point, *call->node))
        Enter(entry_point, call->callee, {step->root, call->node});
    }
  };
  enter_from(program_.top());
  std::vector<const Graph*>& pending = reached_.at(static_cast<size_t>(entry_point)).pending;
  for (size_t next = 0; next < pending.size();) enter_from(*pending[next++]);
  pending.clear();
}

}  // namespace modellint
