#include <iterator>
#include <vector>

#include "engine/rule.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/shapes/inference.h"
#include "model/model.h"
#include "rules/common/shared_causes.h"

namespace modellint {
namespace {

struct ModelShapeConflicts {
  explicit ModelShapeConflicts(const Model& model) {
    for (const Program& program : Program::AllIn(model)) {
      std::vector<ShapeConflict> found = FindShapeConflicts(program);
      all.insert(all.end(), std::make_move_iterator(found.begin()), std::make_move_iterator(found.end()));
    }
  }

  std::vector<ShapeConflict> all;
};

// Nodes whose messages differ only in their names, such as the readers of one changed tensor, share a cause.
Finding& ReportShapeConflict(const Model& model, const ShapeConflict& conflict, Reporter& out) {
  Finding& finding = out.Add(conflict.fault);
  if (conflict.node == nullptr) return finding;
  const std::string& message = conflict.fault.message;
  const std::string start = fmt::format("{} {} ", conflict.node->op(), conflict.node->Describe());
  if (!message.starts_with(start)) return finding;
  return finding.Because(
      CauseIn(model, {.before = "each of ",
                      .things = "nodes",
                      .after = fmt::format(" of op '{}' {}", conflict.node->op(), message.substr(start.size()))}));
}

template <ShapeConflict::Kind kKind>
void ShapeConflictsOfKind(const Model& model, Reporter& out) {
  for (const ShapeConflict& conflict : model.Derived<ModelShapeConflicts>().all) {
    if (conflict.kind == kKind)
      ReportShapeConflict(model, conflict, out).AtMost(conflict.refused ? Severity::kError : Severity::kWarning);
  }
}

template <bool kRefused>
void ContradictedShapeRecords(const Model& model, Reporter& out) {
  for (const ShapeConflict& conflict : model.Derived<ModelShapeConflicts>().all) {
    if (conflict.kind == ShapeConflict::Kind::kRecord && conflict.refused == kRefused)
      ReportShapeConflict(model, conflict, out);
  }
}

constexpr Rule kShapeRules[] = {
    {
        .id = "shape/malformed",
        .summary = "A shape has a dimension below -1, too many elements, or both dimensions and an unknown rank.",
        .details =
            "Looks at `_output_shapes`, the shape attrs of ops, the arguments of functions, signatures and saved "
            "variables. TensorFlow refuses such a shape when it reads it. The finding is a warning in a record that "
            "no loader reads.",
        .help = "write -1 for an unknown size, and set unknown_rank only without dimensions",
        .check = ShapeConflictsOfKind<ShapeConflict::Kind::kMalformed>,
    },
    {
        .id = "shape/bad-attr",
        .summary = "An attr that decides an op's output shape has a value that the op refuses.",
        .details =
            "Strides, dilations and window sizes of the wrong length, below 1, or across the batch; explicit "
            "paddings that do not suit the padding mode; two ellipses in a slice; an Einsum equation for other "
            "inputs; a list of shapes of the wrong length. TensorFlow refuses the node on import or when it builds "
            "its kernel. The finding is a warning in a function that is neither imported nor certain to run.",
        .help = "correct the attr, or export the model again",
        .check = ShapeConflictsOfKind<ShapeConflict::Kind::kAttr>,
    },
    {
        .id = "shape/operand-mismatch",
        .summary = "The inputs of a node have shapes that its op cannot combine.",
        .details =
            "Shapes are inferred from placeholders, variables and constants, through function calls and control flow; "
            "what is not known never gives a finding. TensorFlow refuses the misfit on import at the top level, in the "
            "functions that it calls and in every function of an object-based SavedModel, and otherwise when the node "
            "runs. The finding is a warning in a function that is neither imported nor certain to run.",
        .help = "find the input whose shape was changed, or export the model again",
        .check = ShapeConflictsOfKind<ShapeConflict::Kind::kOperands>,
    },
    {
        .id = "shape/handle-type",
        .summary = "A resource variable, tensor list or table is used with another type than it holds.",
        .details =
            "A handle is followed from the node that makes it, also into functions, to each op that reads or "
            "writes through it. TensorFlow refuses the op on import, or when it runs. The finding is a warning in "
            "a function that is neither imported nor certain to run.",
        .help = "give the node that makes the handle and the nodes that use it the same type",
        .check = ShapeConflictsOfKind<ShapeConflict::Kind::kHeldType>,
    },
    {
        .id = "shape/record-mismatch",
        .summary = "A recorded shape that TensorFlow checks contradicts the inferred one.",
        .details =
            "TensorFlow compares `_output_shapes` with its own inference at the top level and in every function of "
            "an object-based SavedModel, and refuses the model if a rank or a known size differs. The shapes that "
            "a signature states are held to the top level's in the same way.",
        .help = "after editing a graph, update or remove the recorded shapes of every node behind the edit",
        .check = ContradictedShapeRecords<true>,
    },
    {
        .id = "shape/stale-record",
        .severity = Severity::kWarning,
        .summary = "A recorded shape that TensorFlow does not check contradicts the inferred one.",
        .details =
            "A function is passed other shapes than its `_input_shapes` or handle data say, or a node in it gives "
            "other shapes than its `_output_shapes` in a way that no loader sees. The model loads, but optimizers "
            "and converters trust the record. A contradiction across calls is reported once for a graph, where it "
            "first shows.",
        .help = "export the model again, so that its records are written afresh",
        .check = ContradictedShapeRecords<false>,
    },
};

}  // namespace

RuleTable ShapeRules() { return kShapeRules; }

}  // namespace modellint
