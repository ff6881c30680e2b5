#include "formats/tensorflow/graph/call_graph.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "formats/tensorflow/graph/attr_check.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/graph/per_program.h"
#include "formats/tensorflow/graph/program.h"
#include "model/protobuf/map_entries.h"

namespace modellint {
namespace {

std::string_view TextAttrOfFunction(const Graph& graph, std::string_view name) {
  const auto* value = graph.is_function() ? Lookup(graph.function()->attr(), name) : nullptr;
  return value != nullptr ? std::string_view(value->s()) : std::string_view();
}

// The top level and the functions of the gradient entries, some of which may be null.
std::vector<const Graph*> RootsOfUse(const Program& program) {
  std::vector<const Graph*> roots = {&program.top()};
  if (program.library() == nullptr) return roots;
  for (const auto& gradient : program.library()->gradient()) {
    roots.push_back(program.FindFunction(gradient.function_name()));
    roots.push_back(program.FindFunction(gradient.gradient_func()));
  }
  for (const auto& gradient : program.library()->registered_gradients()) {
    roots.push_back(program.FindFunction(gradient.gradient_func()));
  }
  return roots;
}

}  // namespace

bool IsPartitionedCall(std::string_view op) { return op == "PartitionedCall" || op == "StatefulPartitionedCall"; }

bool IsWhile(std::string_view op) { return op == "While" || op == "StatelessWhile"; }

std::optional<int64_t> Call::FirstArgumentInput() const {
  if (value == nullptr) return 0;
  if (is_nested) return std::nullopt;
  const std::string_view op = node->op();
  if (IsPartitionedCall(op) && attr == "f") return 0;
  if (IsWhile(op) && (attr == "body" || attr == "cond")) return 0;
  if ((op == "If" || op == "StatelessIf") && (attr == "then_branch" || attr == "else_branch")) return 1;
  if ((op == "Case" || op == "StatelessCase") && attr == "branches") return 1;
  return std::nullopt;
}

CallGraph::CallGraph(const Program& program)
    : program_(program), from_(program.graphs().size()), to_(program.graphs().size()) {
  for (const Node* node : NodeSurvey::Of(program).callers()) AddCallsOf(*node);
  for (const Call& call : calls_) {
    if (call.callee == nullptr) {
      missing_.insert(call.name());
      continue;
    }
    from_[call.node->graph().index()].push_back(&call);
    to_[call.callee->index()].push_back(&call);
  }
  live_ = Closure({&program.top()}, /*with_companions=*/false);
  used_ = Closure(RootsOfUse(program), /*with_companions=*/true);
}

const CallGraph& CallGraph::Of(const Program& program) { return DerivedFrom<CallGraph>(program); }

bool CallGraph::IsUsed(const Graph& graph) const {
  // Of two functions with one name, calls resolve to the first.
  const Graph* first = graph.is_function() ? program_.FindFunction(graph.name()) : nullptr;
  return used_[(first != nullptr ? *first : graph).index()];
}

bool CallGraph::HasBrokenCaller(const Graph& function) const {
  const Model& model = program_.model();
  return model.HasBrokenParts() &&
         std::ranges::any_of(CallsTo(function), [&](const Call* call) { return model.IsBroken(call->node->def()); });
}

void CallGraph::AddCallsOf(const Node& node) {
  if (node.callee() != nullptr) calls_.push_back({.node = &node, .callee = node.callee()});
  for (const auto& entry : node.def().attr()) {
    ForEachNestedValue(entry.value(), [&](const tensorflow::AttrValue& value) {
      ForEachFunctionIn(value, [&](const tensorflow::NameAttrList& function) {
        if (function.name().empty()) return;
        calls_.push_back({.node = &node,
                          .attr = entry.key(),
                          .value = &function,
                          .callee = program_.FindFunction(function.name()),
                          .is_nested = &value != &entry.value()});
      });
    });
  }
}

std::vector<bool> CallGraph::Closure(std::vector<const Graph*> pending, bool with_companions) const {
  std::unordered_map<std::string_view, std::vector<const Graph*>> implementations;
  for (const Graph& graph : program_.graphs()) {
    const std::string_view interface = with_companions ? TextAttrOfFunction(graph, "api_implements") : "";
    if (!interface.empty()) implementations[interface].push_back(&graph);
  }
  std::vector<bool> reached(program_.graphs().size());
  while (!pending.empty()) {
    const Graph* graph = pending.back();
    pending.pop_back();
    if (graph == nullptr || reached[graph->index()]) continue;
    reached[graph->index()] = true;
    for (const Call* call : CallsFrom(*graph)) pending.push_back(call->callee);
    if (!with_companions) continue;
    for (const std::string_view attr : {"forward_function_name", "backward_function_name"}) {
      const std::string_view name = TextAttrOfFunction(*graph, attr);
      if (!name.empty()) pending.push_back(program_.FindFunction(name));
    }
    if (const auto others = implementations.extract(TextAttrOfFunction(*graph, "api_implements"))) {
      pending.insert(pending.end(), others.mapped().begin(), others.mapped().end());
    }
  }
  return reached;
}

}  // namespace modellint
