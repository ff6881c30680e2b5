#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "engine/rule.h"
#include "formats/converter/bound_graph.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/graph/reach.h"
#include "formats/tensorflow/model_kind.h"

namespace modellint {
namespace {

void ConvertedGraphIsFrozen(const BoundGraph& bound, Reporter& out) {
  if (bound.fetched.empty() || bound.model.kind() != ModelKind::kGraph) return;
  // The converter behind a ModelFlags message can turn resource variables into the model's own state.
  const auto is_variable = [&](std::string_view op) {
    return op == "Variable" || op == "VariableV2" || (op == "VarHandleOp" && bound.request.is_command());
  };
  NodeSurvey::Nodes variables = NodeSurvey::Of(*bound.program).WithOp(is_variable);
  if (variables.empty()) return;
  std::set<std::pair<const Node*, int64_t>> fed;
  for (const Source& source : bound.fed) fed.emplace(source.node, source.port);
  const auto is_fed = [&](const Source& source) { return fed.contains({source.node, source.port}); };
  std::vector<const Node*> roots;
  for (const Source& source : bound.fetched) {
    if (!is_fed(source)) roots.push_back(source.node);
  }
  const Reach converted(*bound.program, roots, {.control_edges = false, .is_cut = is_fed});
  std::vector<std::string_view> names;
  for (const Node* variable : variables) {
    if (converted.Contains(*variable)) names.emplace_back(variable->name());
  }
  if (names.empty()) return;
  out.Add(bound.request.Where(bound.request.flags()), bound.model.path(),
          "'{}' is not frozen: the outputs read {} {}, and the file holds no weights for {}", bound.model.path(),
          names.size() == 1 ? "variable" : "variables", QuotedList(names, 3), names.size() == 1 ? "it" : "them");
}

constexpr Rule kFlagsFreezingRules[] = {
    {
        .id = "flags/not-frozen",
        .summary = "The GraphDef that is converted still has variables.",
        .details = "Following data edges back from the outputs, and stopping at the inputs, reaches a variable. Its "
                   "values are in a checkpoint, which the converter does not read, so it refuses the graph. For a "
                   "ModelFlags message, resource variables pass.",
        .help = "freeze the graph with its checkpoint first, or convert a SavedModel",
        .check = Each<ConvertedGraphIsFrozen>,
    },
};

}  // namespace

RuleTable FlagsFreezingRules() { return kFlagsFreezingRules; }

}  // namespace modellint
