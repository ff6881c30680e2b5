#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>

#include <fmt/core.h>

#include "engine/rule.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/op_registry.h"
#include "formats/tensorflow/graph/ports.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/releases.h"
#include "formats/tensorflow/graph/same_function.h"
#include "model/dtype.h"
#include "rules/common/shared_causes.h"

namespace modellint {
namespace {

void FunctionNameIsItsOwn(const Graph& graph, Reporter& out) {
  if (graph.name().empty()) return;
  const Program& program = graph.program();
  const Graph& first = *program.FindFunction(graph.name());
  // Calls resolve to the first function, so that is the one to mark as broken.
  const auto place = [&] { return At(*first.function()).Field("signature").Field("name"); };
  if (&first == &graph) {
    if (TargetOps(program.model()).Find(graph.name()) == nullptr) return;
    out.Add(place(), graph.name(), "function '{}' has the name of an op of {}", graph.name(),
            TargetName(program.model()));
  } else if (!AreSameFunction(first, graph)) {
    out.Add(place(), graph.name(), "the library has two different functions named '{}'", graph.name())
        .Because(CauseIn(program.model(),
                         {.before = "the library has two different functions for each of ", .things = "names"}));
  } else if (program.is_object_based()) {
    out.Add(place(), graph.name(), "the library has function '{}' twice, which tf.saved_model.load refuses",
            graph.name())
        .Help("remove the copy")
        .Because(CauseIn(program.model(), {.before = "the library has ",
                                           .things = "functions",
                                           .after = " twice, which tf.saved_model.load refuses"}));
  }
}

// The end of a sentence that starts with the argument, or nothing.
std::optional<std::string> ArgumentTypeProblem(const Graph& graph, const tensorflow::OpDef::ArgDef& arg) {
  const std::array given = {arg.type() != tensorflow::DT_INVALID, !arg.type_attr().empty(),
                            !arg.type_list_attr().empty()};
  const auto types = std::ranges::count(given, true);
  if (types == 0) return "has no type";
  if (types > 1) return "has more than one of `type`, `type_attr` and `type_list_attr`";
  if (given[0] && !IsDefinedType(arg.type()) && !IsAheadOfKnownReleases(graph.program())) {
    return fmt::format("has {}, which does not exist", TypeName(arg.type()));
  }
  for (const std::string* attr : {&arg.type_attr(), &arg.number_attr(), &arg.type_list_attr()}) {
    if (!attr->empty() && FindAttrDef(graph.function()->signature(), *attr) == nullptr) {
      return fmt::format("depends on attr '{}', which the signature does not declare", *attr);
    }
  }
  return std::nullopt;
}

// Returns whether all are sound.
bool CheckArgumentList(const Graph& graph, const ArgDefs& args, std::string_view side, Reporter& out) {
  std::unordered_set<std::string_view> names;
  for (int i = 0; i < args.size(); ++i) {
    const auto& arg = args.Get(i);
    const auto place = [&] { return At(*graph.function()).Field("signature").Field(fmt::format("{}_arg", side), i); };
    if (arg.name().empty()) {
      out.Add(place(), graph.name(), "{} {} of {} has no name", side, i, graph.Describe());
    } else if (!names.insert(arg.name()).second) {
      out.Add(place(), graph.name(), "{} has two {}s named '{}'", graph.Describe(), side, arg.name());
    } else if (const auto problem = ArgumentTypeProblem(graph, arg)) {
      out.Add(place(), graph.name(), "{} '{}' of {} {}", side, arg.name(), graph.Describe(), *problem);
    } else {
      continue;
    }
    return false;
  }
  return true;
}

void FunctionSignatureIsSound(const Graph& graph, Reporter& out) {
  if (!graph.is_function()) return;
  const tensorflow::OpDef& signature = graph.function()->signature();
  if (signature.name().empty()) {
    out.Add(At(*graph.function()).Field("signature"), "", "a function has no name, so nothing can call it");
  } else if (CheckArgumentList(graph, signature.input_arg(), "input", out)) {
    CheckArgumentList(graph, signature.output_arg(), "output", out);
  }
}

constexpr Rule kFunctionLibraryRules[] = {
    {
        .id = "function/name-clash",
        .summary = "A function shares its name with another function or with an op.",
        .details = "Two functions of one name differ, or a function is named like an op of the target release. "
                   "TensorFlow refuses the graph. Two equal copies pass, except in an object-based SavedModel, where "
                   "`tf.saved_model.load` fails on them.",
        .help = "rename one of them, and the nodes that call it",
        .check = Each<FunctionNameIsItsOwn>,
    },
    {
        .id = "function/bad-signature",
        .summary = "A function's signature is malformed.",
        .details = "The function or an argument has no name; two inputs or two outputs share one; an argument does "
                   "not have exactly one of `type`, `type_attr` and `type_list_attr`; or it depends on an attr that "
                   "the signature does not declare. TensorFlow refuses most of these when it loads or first runs the "
                   "function.",
        .help = "give each argument a name of its own and one type, or export the model again",
        .check = Each<FunctionSignatureIsSound>,
    },
};

}  // namespace

RuleTable FunctionLibraryRules() { return kFunctionLibraryRules; }

}  // namespace modellint
