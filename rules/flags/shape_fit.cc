#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "engine/rule.h"
#include "formats/converter/bound_graph.h"
#include "formats/tensorflow/shapes/inference.h"

namespace modellint {
namespace {

// Whether another rule of the family reports the input's shape or type.
bool IsInputReported(const BoundGraph& bound, const BoundGraph::Array& array) {
  const tflite::InputArray& input = *array.listed->input;
  if (!ShapeDefect(input.shape()).empty() || bound.HasShapeMismatch(array) || BoundGraph::HasTypeMismatch(array))
    return true;
  if (bound.request.is_command()) return false;
  const auto& dims = input.shape().dims();
  return input.has_shape() ? std::ranges::find(dims, 0) != dims.end()
                           : !array.source.node->ShapeAttr("shape").IsScalar();
}

FedShape FeedOf(const BoundGraph::Array& array) {
  return {array.source.node, array.source.port, GivenShape(array.listed->input->shape())};
}

// tflite_convert merges a given shape with the one that the graph computes for an inner tensor. False after a report.
bool InnerInputsKeepShapes(const BoundGraph& bound, std::span<const BoundGraph::Array> inputs, Reporter& out) {
  if (bound.request.dialect() != Dialect::kV1 || !bound.request.merges_shapes) return true;
  std::vector<Source> tensors;
  tensors.reserve(inputs.size());
  for (const BoundGraph::Array& array : inputs) tensors.push_back(array.source);
  const std::vector<Shape> own = InferWithFeeds(*bound.program, {}, tensors).outputs;
  bool keep = true;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const ListedArray& listed = *inputs[i].listed;
    const Shape given = GivenShape(listed.input->shape());
    if (given.CompatibleWith(own[i])) continue;
    out.Add(bound.request.Where(*listed.input, "shape"), listed.name,
            "{} is given the shape {}, but the graph computes {} for it", listed.Describe(), given.ToString(),
            own[i].ToString());
    keep = false;
  }
  return keep;
}

class FedConflictFinder {
 public:
  FedConflictFinder(const Program& program, std::span<const Source> roots) : program_(program), roots_(roots) {}

  // The first conflict that the graph does not have with its own shapes too.
  std::optional<ShapeConflict> Find(std::span<const FedShape> feeds) {
    for (ShapeConflict& conflict : InferWithFeeds(program_, feeds, roots_).conflicts) {
      if (conflict.refused && !OwnConflicts().contains(conflict.node)) return std::move(conflict);
    }
    return std::nullopt;
  }

 private:
  const std::unordered_set<const Node*>& OwnConflicts() {
    if (!own_) {
      own_.emplace();
      for (const ShapeConflict& conflict : InferWithFeeds(program_, {}, roots_).conflicts) own_->insert(conflict.node);
    }
    return *own_;
  }

  const Program& program_;
  std::span<const Source> roots_;
  std::optional<std::unordered_set<const Node*>> own_;
};

// The last input without whose shape the node has no conflict. Each try is a pass over the graph, so only a few are
// made.
size_t InputToBlame(FedConflictFinder& finder, std::vector<FedShape> feeds, const Node* node) {
  constexpr size_t kMostTries = 8;
  for (size_t i = std::min(feeds.size(), kMostTries); i-- > 1;) {
    const Shape given = std::exchange(feeds[i].shape, Shape());
    const std::optional<ShapeConflict> conflict = finder.Find(feeds);
    if (!conflict || conflict->node != node) return i;
    feeds[i].shape = given;
  }
  return 0;
}

// Null if the nodes that `roots` need have no conflict.
Finding* ReportFedConflict(const BoundGraph& bound, std::span<const BoundGraph::Array> inputs,
                           std::span<const Source> roots, Reporter& out) {
  std::vector<FedShape> feeds(inputs.size());
  std::ranges::transform(inputs, feeds.begin(), FeedOf);
  FedConflictFinder finder(*bound.program, roots);
  const std::optional<ShapeConflict> conflict = finder.Find(feeds);
  if (!conflict) return nullptr;
  const size_t blamed = InputToBlame(finder, feeds, conflict->node);
  const ListedArray& listed = *inputs[blamed].listed;
  return &out.Add(bound.request.Where(*listed.input, "shape"), listed.name,
                  "the graph does not fit the shape {} of {}: {}", feeds[blamed].shape.ToString(), listed.Describe(),
                  conflict->fault.message);
}

void GraphFitsInputShapes(const BoundGraph& bound, Reporter& out) {
  if (bound.fetched.empty()) return;
  std::vector<BoundGraph::Array> inputs;
  for (const BoundGraph::Array& array : bound.arrays) {
    if (array.listed->input == nullptr) continue;
    if (IsInputReported(bound, array)) return;
    if (bound.request.is_command() && !array.listed->input->has_shape()) continue;
    inputs.push_back(array);
  }
  if (inputs.empty() || !InnerInputsKeepShapes(bound, inputs, out)) return;
  if (ReportFedConflict(bound, inputs, bound.fetched, out) != nullptr) return;
  // The converter infers the shapes of a whole frozen graph before it drops what is not needed.
  if (bound.request.reads_saved_model || bound.request.dialect() == Dialect::kToco) return;
  std::vector<Source> all_nodes;
  for (const Node& node : bound.program->top().nodes()) {
    all_nodes.push_back({.node = &node, .status = Source::Status::kResolved, .control = true});
  }
  if (Finding* finding = ReportFedConflict(bound, inputs, all_nodes, out)) {
    finding->AtMost(Severity::kWarning)
        .Help("no output needs that node, but the converter looks at it too: strip it from the graph");
  }
}

constexpr Rule kFlagsShapeRules[] = {
    {
        .id = "flags/shape-conflict",
        .summary = "The graph cannot compute with the shapes that the flags give its inputs.",
        .details = "Each shape suits its Placeholder, or replaces that of an inner tensor, but further on an op "
                   "cannot take what follows from it: an image size that no longer fits the first dense layer, or "
                   "two batch sizes that meet in an addition. `tflite_convert` also refuses a shape for an inner "
                   "tensor that the graph does not compute. The converter fails on these. It infers the shapes of a "
                   "whole frozen graph, so a conflict in a node that no output needs is reported too, as a warning. "
                   "The rule is silent if another rule reports an input's shape or type, or if the graph has the "
                   "conflict with its own shapes too.",
        .help = "give the sizes that the model was built for",
        .check = Each<GraphFitsInputShapes>,
    },
};

}  // namespace

RuleTable FlagsShapeRules() { return kFlagsShapeRules; }

}  // namespace modellint
