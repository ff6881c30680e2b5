#include "formats/tensorflow/saved_model/asset_flow.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/wildcard.h"
#include "formats/tensorflow/graph/call_graph.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/graph/per_program.h"
#include "formats/tensorflow/served/origins.h"
#include "model/protobuf/map_entries.h"

namespace modellint {
namespace {

// What a loop's body hands to the next round in the place of an argument.
std::optional<Source> NextRoundOf(const Node& loop, int64_t argument) {
  const Graph* body = FunctionInAttr(loop, "body");
  return body != nullptr ? ResultOf(*body, argument) : std::nullopt;
}

}  // namespace

void AssetFlow::Origins::Add(const Graph& graph, const Source* source) {
  if (source == nullptr || !source->resolved() || source->control) {
    is_foreign = true;
  } else {
    earlier.push_back({&graph, source->node, source->node != nullptr ? source->port : source->argument});
  }
}

void AssetFlow::Origins::Merge(const Origins& other) {
  is_foreign = is_foreign || other.is_foreign;
  if (asset == nullptr) asset = other.asset;
}

AssetFlow::AssetFlow(const Program& program) : program_(program) {
  if (AssetsOf(program).empty()) return;
  for (const Asset& asset : AssetsOf(program)) {
    asset_nodes_.emplace(program.top().Find(NodeNameOf(asset.def->tensor_info().name())), &asset);
  }
  const auto assigns = [](std::string_view op) { return op == "AssignVariableOp" || op == "Assign"; };
  for (const Node* node : NodeSurvey::Of(program).WithOp(assigns)) {
    if (!node->graph().is_function()) assignments_[node->InputNode(0)].push_back(node);
  }
  for (const auto& trace : program.meta_graph()->object_graph_def().concrete_functions()) {
    traces_[trace.key()] = &trace.value();
  }
}

const AssetFlow& AssetFlow::Of(const Program& program) { return DerivedFrom<AssetFlow>(program); }

const Asset* AssetFlow::AssetAt(const Node& node, size_t input) const {
  if (asset_nodes_.empty()) return nullptr;
  Origins result;
  result.Add(node.graph(), node.DataInput(input));
  // Depth first. A tensor that is met again while it is still being followed is a loop variable, and adds nothing.
  std::vector<Origins*> path = {&result};
  while (!path.empty()) {
    Origins& current = *path.back();
    if (current.earlier.empty() || current.is_foreign) {
      path.pop_back();
      if (!path.empty()) path.back()->Merge(current);
      continue;
    }
    const auto [next, is_new] = followed_.try_emplace(current.earlier.back());
    current.earlier.pop_back();
    if (is_new) {
      next->second = OriginsOf(next->first);
      path.push_back(&next->second);
    } else {
      current.Merge(next->second);
    }
  }
  return result.is_foreign ? nullptr : result.asset;
}

AssetFlow::Origins AssetFlow::OriginsOf(const Tensor& tensor) const {
  return tensor.node != nullptr ? OriginsOfOutput(*tensor.node) : OriginsOfArgument(*tensor.graph, tensor.index);
}

AssetFlow::Origins AssetFlow::OriginsOfOutput(const Node& node) const {
  if (const auto asset = asset_nodes_.find(&node); asset != asset_nodes_.end()) return {.asset = asset->second};
  Origins origins;
  if (MatchesWildcards("Identity StopGradient Reshape ExpandDims ReadVariableOp", node.op())) {
    origins.Add(node.graph(), node.DataInput(0));
  } else if (const auto assigned = assignments_.find(&node); assigned != assignments_.end()) {
    for (const Node* assignment : assigned->second) origins.Add(node.graph(), assignment->DataInput(1));
  } else {
    origins.is_foreign = true;
  }
  return origins;
}

AssetFlow::Origins AssetFlow::OriginsOfArgument(const Graph& function, int64_t argument) const {
  Origins origins;
  AddCapture(function, argument, origins);
  const CallGraph& calls = CallGraph::Of(program_);
  for (const Call* call : calls.CallsTo(function)) {
    origins.Add(call->node->graph(), InputPassedAs(*call, argument));
    if (!IsWhile(call->node->op())) continue;
    const std::optional<Source> next = NextRoundOf(*call->node, argument);
    if (next) origins.Add(*program_.FindFunction(call->node->Attr("body")->func().name()), &*next);
  }
  return origins;
}

// Python can call a trace with anything as its first arguments. The last ones are objects of the model.
void AssetFlow::AddCapture(const Graph& function, int64_t argument, Origins& origins) const {
  const auto trace = traces_.find(function.name());
  if (trace == traces_.end()) return;
  const auto& bound = trace->second->bound_inputs();
  const int64_t position = argument - (function.function()->signature().input_arg_size() - bound.size());
  const auto& objects = program_.meta_graph()->object_graph_def().nodes();
  const int id = position >= 0 ? bound.Get(static_cast<int>(position)) : -1;
  const int index = id >= 0 && id < objects.size() && objects.Get(id).has_asset()
                        ? objects.Get(id).asset().asset_file_def_index()
                        : -1;
  const std::vector<Asset>& assets = AssetsOf(program_);
  origins.is_foreign = index < 0 || index >= std::ssize(assets);
  if (!origins.is_foreign) origins.asset = &assets[index];
}

}  // namespace modellint
