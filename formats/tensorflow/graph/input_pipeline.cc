#include "formats/tensorflow/graph/input_pipeline.h"

#include <algorithm>
#include <iterator>
#include <string_view>

#include "base/text.h"

namespace modellint {
namespace {

bool IsInputPipelineOp(const Node& node) {
  const std::string_view op = node.op();
  return node.callee() == nullptr && (Contains(op, "Dataset") || op.starts_with("QueueEnqueue") ||
                                      op.starts_with("Parse") || op == "DecodeCSV" || op.ends_with("Stage"));
}

// Marks the functions that the pending graphs lead to through other nodes than pipeline ops.
void MarkCallees(std::vector<const Graph*> pending, std::vector<bool>& marked) {
  while (!pending.empty()) {
    const Graph* graph = pending.back();
    pending.pop_back();
    if (marked[graph->index()]) continue;
    marked[graph->index()] = true;
    for (const Node& node : graph->nodes()) {
      if (!IsInputPipelineOp(node)) std::ranges::copy(node.ReferencedFunctions(), std::back_inserter(pending));
    }
  }
}

// By graph: whether it is a function that only pipeline ops lead to, such as the one that a dataset maps.
std::vector<bool> FunctionsOfPipelines(const Program& program) {
  std::vector<const Graph*> mapped;
  for (const Graph& graph : program.graphs()) {
    for (const Node& node : graph.nodes()) {
      if (IsInputPipelineOp(node)) std::ranges::copy(node.ReferencedFunctions(), std::back_inserter(mapped));
    }
  }
  std::vector<bool> of_pipeline(program.graphs().size());
  MarkCallees(std::move(mapped), of_pipeline);
  std::vector<const Graph*> others;
  for (const Graph& graph : program.graphs()) {
    if (!of_pipeline[graph.index()]) others.push_back(&graph);
  }
  std::vector<bool> of_others(program.graphs().size());
  MarkCallees(std::move(others), of_others);
  of_others.flip();
  return of_others;
}

// The nodes that a function returns, and those that no node reads.
std::vector<const Node*> EndsOfGraph(const Graph& graph) {
  std::vector<bool> read(graph.nodes().size());
  for (const Node& node : graph.nodes()) {
    for (const Source& input : node.inputs()) {
      if (input.node != nullptr && !input.control) read[input.node->index()] = true;
    }
  }
  std::vector<const Node*> ends;
  for (const Node& node : graph.nodes()) {
    if (!read[node.index()]) ends.push_back(&node);
  }
  if (graph.is_function()) {
    for (const auto& result : graph.function()->ret()) ends.push_back(graph.Resolve(result.value()).node);
  }
  return ends;
}

}  // namespace

InputPipeline::InputPipeline(const Program& program) : computing_(program.node_count()) {
  const std::vector<bool> of_pipeline = FunctionsOfPipelines(program);
  for (const Graph& graph : program.graphs()) {
    if (!of_pipeline[graph.index()]) MarkFrom(graph);
  }
}

// Walks back from the graph's ends, and stops at every pipeline op.
void InputPipeline::MarkFrom(const Graph& graph) {
  std::vector<const Node*> pending = EndsOfGraph(graph);
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    if (node == nullptr || computing_[node->id()] || IsInputPipelineOp(*node)) continue;
    computing_[node->id()] = true;
    for (const Source& input : node->inputs()) {
      if (!input.control) pending.push_back(input.node);
    }
  }
}

}  // namespace modellint
