#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/cycles.h"
#include "base/text.h"
#include "engine/rule.h"
#include "formats/tensorflow/graph/call_graph.h"
#include "formats/tensorflow/graph/edge_types.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/graph/other_runtimes.h"
#include "formats/tensorflow/graph/program.h"
#include "model/dtype.h"
#include "rules/common/graph_wording.h"
#include "rules/common/shared_causes.h"

namespace modellint {
namespace {

void ControlInputsComeLast(const Node& node, Reporter& out) {
  const auto inputs = node.inputs();
  const auto control = std::ranges::adjacent_find(
      inputs, [](const Source& before, const Source& after) { return before.control && !after.control; });
  if (control == inputs.end() || IsOpenCvGraph(node.graph().program().model())) return;
  const auto position = static_cast<int>(control - inputs.begin());
  out.Add(node.place().Field("input", position), node.QualifiedName(),
          "{} lists control input '{}' before data input '{}'", node.Describe(), node.def().input(position),
          node.def().input(position + 1))
      .Because(CauseIn(node.graph().program().model(),
                       {.things = "nodes", .after = " list a control input before a data input"}));
}

// The one edge by which a TF1 while loop may lead back.
bool IsLoopBackEdge(const Source& source, const Node& consumer) {
  const std::string_view op = consumer.op();
  return !source.control && (op == "Merge" || op == "RefMerge" || op == "_XlaMerge") &&
         (source.node->op() == "NextIteration" || source.node->op() == "RefNextIteration");
}

bool ListsProducersFirst(const Graph& graph) {
  return std::ranges::all_of(graph.nodes(), [](const Node& node) {
    return std::ranges::all_of(node.inputs(), [&](const Source& source) {
      return source.node == nullptr || source.node < &node || IsLoopBackEdge(source, node);
    });
  });
}

// Edges lead from a node to its inputs.
Digraph DependenciesOf(const Graph& graph) {
  Digraph digraph;
  for (const Node& node : graph.nodes()) {
    digraph.AddVertex();
    for (const Source& source : node.inputs()) {
      if (source.node == nullptr || source.node->is_ambiguous() || IsLoopBackEdge(source, node)) continue;
      digraph.AddEdge(source.node->index());
    }
  }
  return digraph;
}

void GraphHasNoCycle(const Graph& graph, Reporter& out) {
  if (ListsProducersFirst(graph)) return;
  for (const std::vector<size_t>& cycle : FindCycles(DependenciesOf(graph))) {
    const Node& node = graph.nodes()[cycle.front()];
    const Node* next = &graph.nodes()[cycle[1 % cycle.size()]];
    const auto position = std::ranges::find(node.inputs(), next, &Source::node) - node.inputs().begin();
    // Shown in the direction in which the data flows.
    std::vector<std::string_view> names = {node.name()};
    for (size_t i = cycle.size() - 1; i > 0; --i) names.emplace_back(graph.nodes()[cycle[i]].name());
    out.Add(node.place().Field("input", position), node.QualifiedName(), "{} depends on itself: {}", node.Describe(),
            CycleText(names));
  }
}

struct MistypedInput {
  const Node* node;
  EdgeMismatch mismatch;

  const Source& source() const { return node->inputs()[mismatch.input]; }
  const std::string& text() const { return node->def().input(static_cast<int>(mismatch.input)); }
};

void ReportMistypedInput(const MistypedInput& input, size_t count, Reporter& out) {
  const Node& node = *input.node;
  const EdgeMismatch& mismatch = input.mismatch;
  Finding& finding =
      out.Add(node.place().Field("input", static_cast<int>(mismatch.input)), node.QualifiedName(),
              "{} needs {} as input '{}' of op '{}', but '{}' is {}{}", node.Describe(), TypeName(mismatch.wanted),
              node.input_ports().ArgAt(mismatch.port)->name(), node.op(), input.text(), TypeName(mismatch.given),
              AndMore(count, "use"))
          .Because(CauseIn(
              node.graph().program().model(),
              {.things = "nodes",
               .after = fmt::format(" get {} where they need {}", TypeName(mismatch.given), TypeName(mismatch.wanted)),
               .least = kManyFaults}));
  if (BaseType(mismatch.wanted) == mismatch.given) {
    finding.Help("this op changes a variable; if the graph was frozen, remove the op or use its stateless form");
  }
}

void EdgeTypesAgree(const Graph& graph, Reporter& out) {
  const Model& model = graph.program().model();
  Tally<MistypedInput> causes;
  std::optional<MistypedInput> unexplained;
  bool explained = false;
  for (const Node& node : graph.nodes()) {
    const std::optional<EdgeMismatch> mismatch = node.callee() == nullptr ? FirstEdgeMismatch(node) : std::nullopt;
    if (!mismatch) continue;
    const MistypedInput input{&node, *mismatch};
    const Node* producer = input.source().node;
    if (model.IsBroken(node.def()) || (producer != nullptr && model.IsBroken(producer->def())) ||
        (producer == nullptr && CallGraph::Of(graph.program()).HasBrokenCaller(graph))) {
      explained = true;
    } else if (producer == nullptr || !HasDoubtfulOutputs(*producer)) {
      causes.Add(input.text(), input);
    } else if (!unexplained) {
      unexplained = input;
    }
  }
  for (const auto& group : causes.groups()) ReportMistypedInput(group.first, group.count, out);
  // In a loop, each mismatch can seem to follow from the one before.
  if (unexplained && !explained && causes.groups().empty() && !model.HasBrokenParts()) {
    ReportMistypedInput(*unexplained, 1, out);
  }
}

void OutputShapesCoverOutputs(const Program& program, Reporter& out) {
  for (const Node* node : NodeSurvey::Of(program).with_too_few_shapes()) {
    if (node->graph().is_function() && !program.is_object_based()) continue;
    if (program.model().IsBroken(node->def())) continue;
    if (node->callee() != nullptr && program.model().IsBroken(*node->callee()->function())) continue;
    out.Add(node->place().Key("attr", "_output_shapes"), node->QualifiedName(),
            "{} has {}, but `_output_shapes` lists {}", node->Describe(),
            Counted(node->output_ports().size(), "output"),
            Counted(node->Attr("_output_shapes")->list().shape_size(), "shape"))
        .Because(CauseIn(program.model(), {.things = "nodes",
                                           .after = " have more outputs than their `_output_shapes` lists",
                                           .least = kManyFaults}));
  }
}

constexpr Rule kGraphEdgeRules[] = {
    {
        .id = "graph/control-input-order",
        .summary = "A control input stands before a data input.",
        .details = "The `^` inputs of a node must follow all its data inputs. TensorFlow refuses the graph.",
        .help = "move the control inputs to the end of the list",
        .check = Each<ControlInputsComeLast>,
    },
    {
        .id = "graph/cycle",
        .summary = "A node depends on itself.",
        .details = "Data and control edges form a cycle. The only edge that may lead back is that of a TF1 loop, from "
                   "`NextIteration` into `Merge`. TensorFlow refuses the graph.",
        .help = "remove one edge of the cycle",
        .check = Each<GraphHasNoCycle>,
    },
    {
        .id = "graph/type-mismatch",
        .summary = "An input has another type than the node takes.",
        .details = "A data edge carries another type than the consuming op and its attrs call for. A reference to a "
                   "TF1 variable may feed a plain input, but a plain tensor may not feed a reference input. "
                   "TensorFlow refuses the graph.",
        .help = "insert a Cast, or change the type attr of one of the two nodes",
        .check = Each<EdgeTypesAgree>,
    },
    {
        .id = "graph/output-shapes",
        .summary = "A node records fewer shapes than it has outputs.",
        .details = "`_output_shapes` is too short. The Python importer refuses this in a top-level node, and "
                   "`tf.saved_model.load` also in a function. Surplus shapes do no harm.",
        .help = "remove the attr, or list a shape for each output",
        .check = Each<OutputShapesCoverOutputs>,
    },
};

}  // namespace

RuleTable GraphEdgeRules() { return kGraphEdgeRules; }

}  // namespace modellint
