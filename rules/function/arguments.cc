#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/text.h"
#include "engine/rule.h"
#include "formats/tensorflow/graph/call_graph.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/program.h"
#include "model/dtype.h"
#include "model/protobuf/map_entries.h"

namespace modellint {
namespace {

// Where a caller disagrees too, it is the list of arguments that has changed.
bool HasTrustedArguments(const Graph& graph) {
  const Program& program = graph.program();
  return graph.is_function() && !program.model().IsBroken(*graph.function()) &&
         !CallGraph::Of(program).HasBrokenCaller(graph);
}

void ArgumentAttrsFitInputs(const Graph& graph, Reporter& out) {
  if (!HasTrustedArguments(graph)) return;
  const tensorflow::FunctionDef& function = *graph.function();
  const int inputs = function.signature().input_arg_size();
  for (int i = 0; i < function.arg_attr_size(); ++i) {
    if (function.arg_attr(i).key() < static_cast<uint32_t>(inputs)) continue;
    out.Add(At(function).Field("arg_attr", i), graph.name(), "{} has attrs for input {}, but takes only {}",
            graph.Describe(), function.arg_attr(i).key(), Counted(inputs, "input"));
    return;
  }
  const auto* shapes = Lookup(function.attr(), "_input_shapes");
  const int listed = shapes != nullptr ? shapes->list().shape_size() : 0;
  if (listed == 0 || listed >= inputs || !graph.program().is_object_based()) return;
  out.Add(At(function).Key("attr", "_input_shapes"), graph.name(), "{} takes {}, but `_input_shapes` lists only {}",
          graph.Describe(), Counted(inputs, "input"), Counted(listed, "shape"));
}

void ResourceIdsFitInputs(const Graph& graph, Reporter& out) {
  if (!HasTrustedArguments(graph) || graph.function()->resource_arg_unique_id().empty()) return;
  const tensorflow::FunctionDef& function = *graph.function();
  const auto& inputs = function.signature().input_arg();
  std::vector<bool> has_id(inputs.size());
  for (int i = 0; i < function.resource_arg_unique_id_size(); ++i) {
    const uint32_t key = function.resource_arg_unique_id(i).key();
    const auto* input = key < has_id.size() ? &inputs.Get(static_cast<int>(key)) : nullptr;
    if (input == nullptr) {
      out.Add(At(function).Field("resource_arg_unique_id", i), graph.name(),
              "{} has a resource id for input {}, but takes only {}", graph.Describe(), key,
              Counted(inputs.size(), "input"));
      return;
    }
    if (IsDefinedType(input->type()) && input->type() != tensorflow::DT_RESOURCE) {
      out.Add(At(function).Field("resource_arg_unique_id", i), graph.name(),
              "{} has a resource id for input '{}', which is {}", graph.Describe(), input->name(),
              TypeName(input->type()));
      return;
    }
    has_id[key] = true;
  }
  for (int i = 0; i < inputs.size(); ++i) {
    if (inputs.Get(i).type() != tensorflow::DT_RESOURCE || has_id[i]) continue;
    out.Add(At(function).Field("signature").Field("input_arg", i), graph.name(),
            "{} has resource ids, but none for its resource input '{}'", graph.Describe(), inputs.Get(i).name());
    return;
  }
}

constexpr Rule kFunctionArgumentRules[] = {
    {
        .id = "function/arg-attr-index",
        .summary = "A function's per-argument attrs do not fit its inputs.",
        .details = "A key of `arg_attr` is not the index of an input, which TensorFlow silently accepts. Or, in an "
                   "object-based SavedModel, `_input_shapes` lists some shapes but fewer than there are inputs, and "
                   "`tf.saved_model.load` fails.",
        .help = "renumber `arg_attr` and `_input_shapes` when you add or remove an input",
        .check = Each<ArgumentAttrsFitInputs>,
    },
    {
        .id = "function/resource-arg-id",
        .summary = "A function's resource ids are not those of its resource inputs.",
        .details = "`resource_arg_unique_id` tells optimisers which resource inputs may be the same variable. It must "
                   "be empty or have exactly the indices of the resource inputs as keys. TensorFlow loads the "
                   "function without checking.",
        .help = "give an id to every resource input and no other, or clear `resource_arg_unique_id`",
        .check = Each<ResourceIdsFitInputs>,
    },
};

}  // namespace

RuleTable FunctionArgumentRules() { return kFunctionArgumentRules; }

}  // namespace modellint
