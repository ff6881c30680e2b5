#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <fmt/core.h>

#include "base/text.h"
#include "engine/rule.h"
#include "formats/tensorflow/graph/call_graph.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/node_survey.h"
#include "formats/tensorflow/graph/ports.h"
#include "formats/tensorflow/graph/program.h"
#include "model/dtype.h"
#include "rules/common/graph_wording.h"

namespace modellint {
namespace {

void GradientFunctionsExist(const Program& program, Reporter& out) {
  if (program.library() == nullptr) return;
  const auto is_missing = [&](const std::string& name) {
    return program.FindFunction(name) == nullptr && !CallGraph::Of(program).IsMissing(name);
  };
  const auto check_gradient = [&](const auto& entry, const std::string& target) {
    if (!is_missing(entry.gradient_func())) return;
    out.Add(At(entry).Field("gradient_func"), target,
            "the gradient of '{}' is function '{}', which is not in the library{}", target, entry.gradient_func(),
            SuggestFunction(out, program, entry.gradient_func()));
  };
  for (const auto& entry : program.library()->gradient()) {
    if (is_missing(entry.function_name())) {
      out.Add(At(entry).Field("function_name"), entry.function_name(),
              "a gradient is set for function '{}', which is not in the library{}", entry.function_name(),
              SuggestFunction(out, program, entry.function_name()));
    } else {
      check_gradient(entry, entry.function_name());
    }
  }
  for (const auto& entry : program.library()->registered_gradients()) {
    if (entry.registered_op_type().empty()) {
      out.Add(At(entry).Field("registered_op_type"), entry.gradient_func(),
              "gradient function '{}' is registered for no op type, so it is never used", entry.gradient_func())
          .Help("set `registered_op_type` to the `_gradient_op_type` of the node that it belongs to");
    } else {
      check_gradient(entry, entry.registered_op_type());
    }
  }
}

// The types that a function takes and returns; DT_INVALID where an attr decides.
struct FunctionTypes {
  std::vector<DataType> inputs;
  std::vector<DataType> outputs;
};

// Nothing if an argument is a list, whose length an attr decides.
std::optional<FunctionTypes> FixedTypesOf(const Graph* function) {
  if (function == nullptr || function->program().model().IsBroken(*function->function())) return std::nullopt;
  const auto collect = [](const ArgDefs& args, std::vector<DataType>& types) {
    for (const auto& arg : args) {
      if (!arg.number_attr().empty() || !arg.type_list_attr().empty()) return false;
      types.push_back(arg.type());
    }
    return true;
  };
  const tensorflow::OpDef& signature = function->function()->signature();
  FunctionTypes types;
  if (!collect(signature.input_arg(), types.inputs) || !collect(signature.output_arg(), types.outputs)) {
    return std::nullopt;
  }
  return types;
}

std::optional<std::string> GradientCountProblem(const FunctionTypes& forward, int64_t inputs, int64_t outputs) {
  const int64_t n = std::ssize(forward.inputs);
  const int64_t m = std::ssize(forward.outputs);
  if (inputs != n + m) {
    return fmt::format("takes {}, but must take {}: the function's {} and a gradient for its {}",
                       Counted(inputs, "input"), n + m, Counted(n, "input"), Counted(m, "output"));
  }
  if (outputs != n)
    return fmt::format("returns {}, but the function has {}", Counted(outputs, "value"), Counted(n, "input"));
  return std::nullopt;
}

// Other types have no gradient, so what stands in their places is free.
std::optional<std::string> GradientTypeProblem(const std::vector<DataType>& wanted, const std::vector<DataType>& found,
                                               std::string_view noun) {
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (!IsFloatType(wanted[i]) && !IsComplexType(wanted[i])) continue;
    if (!IsDefinedType(found[i]) || BaseType(found[i]) == BaseType(wanted[i])) continue;
    return fmt::format("has {} as {} {}, where the function has {}", TypeName(found[i]), noun, i, TypeName(wanted[i]));
  }
  return std::nullopt;
}

std::optional<std::string> GradientProblem(const FunctionTypes& forward, const FunctionTypes& gradient) {
  if (auto problem = GradientCountProblem(forward, std::ssize(gradient.inputs), std::ssize(gradient.outputs))) {
    return problem;
  }
  std::vector<DataType> inputs = forward.inputs;
  inputs.insert(inputs.end(), forward.outputs.begin(), forward.outputs.end());
  if (auto problem = GradientTypeProblem(inputs, gradient.inputs, "input")) return problem;
  return GradientTypeProblem(forward.inputs, gradient.outputs, "output");
}

void CheckSymbolicGradient(const Call& call, Reporter& out) {
  const Node& node = *call.node;
  const std::optional<FunctionTypes> forward = FixedTypesOf(call.callee);
  if (!forward || !node.input_ports().known() || !node.output_ports().known()) return;
  if (const auto problem = GradientCountProblem(*forward, node.input_ports().size(), node.output_ports().size())) {
    out.Add(node.place().Key("attr", "f"), node.QualifiedName(), "{}, the gradient of {}, {}", node.Describe(),
            call.callee->Describe(), *problem);
  }
}

void GradientsFitFunctions(const Program& program, Reporter& out) {
  if (program.library() == nullptr) return;
  std::unordered_set<std::string_view> seen;  // A second entry is a copy or a conflict.
  for (const auto& entry : program.library()->gradient()) {
    const auto forward = FixedTypesOf(program.FindFunction(entry.function_name()));
    const auto gradient = FixedTypesOf(program.FindFunction(entry.gradient_func()));
    if (!seen.insert(entry.function_name()).second || !forward || !gradient) continue;
    if (program.model().IsBroken(entry)) continue;
    if (const auto problem = GradientProblem(*forward, *gradient)) {
      out.Add(At(entry).Field("gradient_func"), entry.function_name(), "'{}', the gradient of function '{}', {}",
              entry.gradient_func(), entry.function_name(), *problem);
    }
  }
  for (const Call& call : CallGraph::Of(program).calls()) {
    if (call.node->op() == "SymbolicGradient" && call.attr == "f" && !call.is_nested) CheckSymbolicGradient(call, out);
  }
}

void GradientsDoNotConflict(const Program& program, Reporter& out) {
  if (program.library() == nullptr) return;
  std::unordered_map<std::string_view, std::string_view> chosen;
  const auto check = [&](const auto& entry, std::string_view noun, const std::string& target) {
    if (program.model().IsBroken(entry)) return;
    const std::string_view earlier = chosen.try_emplace(target, entry.gradient_func()).first->second;
    if (earlier == entry.gradient_func()) return;
    out.Add(At(entry).Field("gradient_func"), target, "{} '{}' has two gradients, '{}' and '{}'", noun, target, earlier,
            entry.gradient_func());
  };
  for (const auto& entry : program.library()->gradient()) check(entry, "function", entry.function_name());
  chosen.clear();
  for (const auto& entry : program.library()->registered_gradients())
    check(entry, "op type", entry.registered_op_type());
}

void CustomGradientsAreSaved(const Program& program, Reporter& out) {
  if (!program.is_object_based() || program.model().HasBrokenParts()) return;
  std::unordered_set<std::string_view> saved;
  for (const auto& entry : program.library()->registered_gradients()) saved.insert(entry.registered_op_type());
  const Node* first = nullptr;
  size_t count = 0;
  for (const Node* node : NodeSurvey::Of(program).with_gradient_type()) {
    const std::string_view type = node->StringAttr("_gradient_op_type").value_or("");
    if (!node->graph().is_function() || IsPartitionedCall(node->op())) continue;
    if (!type.starts_with("CustomGradient") || saved.contains(type)) continue;
    if (count++ == 0) first = node;
  }
  if (first == nullptr) return;
  out.Add(first->place().Key("attr", "_gradient_op_type"), first->QualifiedName(),
          "the custom gradient of {}{} was not saved, so the loaded model cannot be trained through it",
          first->Describe(), AndMore(count));
}

constexpr Rule kGradientRules[] = {
    {
        .id = "gradient/undefined-function",
        .summary = "A gradient entry names a function that is not in the library.",
        .details = "Either name of a `GradientDef`, or the `gradient_func` of a `RegisteredGradient`, is not in the "
                   "library, and the Python loaders refuse the model. An empty `registered_op_type` loads, but "
                   "applies to no node.",
        .help = "remove the entry together with its function, or restore the function",
        .check = Each<GradientFunctionsExist>,
    },
    {
        .id = "gradient/conflict",
        .summary = "One function or op type has two different gradients.",
        .details = "TensorFlow refuses two `GradientDef` entries that disagree. Of two `RegisteredGradient` entries "
                   "it silently takes the later one.",
        .help = "keep one of the entries",
        .check = Each<GradientsDoNotConflict>,
    },
    {
        .id = "gradient/signature-mismatch",
        .summary = "A gradient function does not fit the function that it differentiates.",
        .details = "For a function with N inputs and M outputs, the function of its `GradientDef` must take N+M "
                   "values and return N, with the same types wherever those are floating or complex. The same counts "
                   "hold for a `SymbolicGradient` node. The model loads and infers, and fails when the gradient is "
                   "computed.",
        .help = "take the function's inputs and then one gradient for each output; return one for each input",
        .check = Each<GradientsFitFunctions>,
    },
    {
        .id = "gradient/unsaved-custom",
        .severity = Severity::kNote,
        .summary = "A `tf.custom_gradient` was left out of the SavedModel.",
        .details = "A node of an object-based SavedModel asks for a custom gradient that the library does not "
                   "register. Inference works; a gradient tape over the loaded model fails.",
        .help = "to fine-tune the model, save it with tf.saved_model.SaveOptions(experimental_custom_gradients=True)",
        .check = Each<CustomGradientsAreSaved>,
    },
};

}  // namespace

RuleTable GradientRules() { return kGradientRules; }

}  // namespace modellint
