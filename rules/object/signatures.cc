// The Python side of saved functions: stored values, parameters, and the arguments of each trace.
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>

#include "engine/rule.h"
#include "rules/common/shared_causes.h"
#include "rules/object/nest.h"
#include "rules/object/object.h"
#include "rules/object/parameters.h"
#include "rules/object/revived_graph.h"

namespace modellint {
namespace {

using tensorflow::FunctionSpec;
using tensorflow::SavedConcreteFunction;
using tensorflow::SavedObject;

void ReportObstacle(const Model& model, const LoadObstacle& obstacle, std::string_view subject, std::string_view holder,
                    Reporter& out) {
  const std::string problem = obstacle.problem + (obstacle.stops_loading ? ", so tf.saved_model.load fails" : "");
  Finding& finding = out.Add(obstacle.place, subject, "{} {}", holder, problem);
  // One parameter or tuple shows in every function and trace that passes it on.
  finding.Because(CauseIn(
      model, {.before = "a signature of each of ", .things = "functions", .after = fmt::format(" {}", problem)}));
  if (obstacle.is_saver_quirk) {
    finding.AtMost(Severity::kWarning)
        .Help("the model still serves; to load it in Python, export it with another name");
  }
}

std::optional<LoadObstacle> UndecodableArgSpec(const FunctionSpec& spec) {
  return FindUndecodable(spec.fullargspec(), At(spec).Field("fullargspec"));
}

std::optional<LoadObstacle> UndecodableInputSignature(const FunctionSpec& spec) {
  return FindUndecodable(spec.input_signature(), At(spec).Field("input_signature"));
}

std::optional<LoadObstacle> UndecodableArguments(const SavedConcreteFunction& trace, const Place& place) {
  return FindUndecodable(trace.canonicalized_input_signature(), place.Field("canonicalized_input_signature"));
}

void StoredValuesDecode(const RevivedGraph& graph, Reporter& out) {
  for (int id = 0; id < graph.size(); ++id) {
    const FunctionSpec* spec = FunctionSpecOf(*graph.Object(id));
    if (spec == nullptr) continue;
    if (const auto in_parameters = UndecodableArgSpec(*spec)) {
      ReportObstacle(graph.model(), *in_parameters, graph.PathOf(id), "the Python signature of " + graph.Describe(id),
                     out);
    } else if (const auto in_specs = UndecodableInputSignature(*spec)) {
      ReportObstacle(graph.model(), *in_specs, graph.PathOf(id), "the input_signature of " + graph.Describe(id), out);
    }
  }
  for (const auto& entry : graph.def().concrete_functions()) {
    if (graph.model().IsBroken(entry.value())) continue;
    const Place place = entry.has_value() ? At(entry.value()) : At(entry).Field("value");
    if (const auto in_inputs = UndecodableArguments(entry.value(), place)) {
      ReportObstacle(graph.model(), *in_inputs, entry.key(),
                     fmt::format("the input signature of trace '{}'", entry.key()), out);
    } else if (const auto in_outputs =
                   FindUndecodable(entry.value().output_signature(), place.Field("output_signature"))) {
      ReportObstacle(graph.model(), *in_outputs, entry.key(),
                     fmt::format("the output signature of trace '{}'", entry.key()), out);
    }
  }
}

// Nothing for an object without a spec, or with one that object/bad-value reports or that we cannot read.
std::optional<PythonParameters> ParametersOf(const SavedObject& object) {
  const FunctionSpec* spec = FunctionSpecOf(object);
  if (spec == nullptr || UndecodableArgSpec(*spec) || UndecodableInputSignature(*spec)) return std::nullopt;
  return PythonParameters(*spec);
}

void ParametersCanBeRebuilt(const RevivedGraph& graph, Reporter& out) {
  for (int id = 0; id < graph.size(); ++id) {
    const SavedObject& object = *graph.Object(id);
    const auto parameters = ParametersOf(object);
    std::optional<LoadObstacle> obstacle = parameters ? parameters->obstacle() : std::nullopt;
    if (object.has_function() && !object.function().has_function_spec()) {
      obstacle = LoadObstacle{At(object).Field("function"), "is missing"};
    }
    if (obstacle)
      ReportObstacle(graph.model(), *obstacle, graph.PathOf(id), "the Python signature of " + graph.Describe(id), out);
  }
}

void TraceArgumentsArePairs(const RevivedGraph& graph, Reporter& out) {
  for (const auto& entry : graph.def().concrete_functions()) {
    const SavedConcreteFunction& trace = entry.value();
    // A function that was cut out of a TF1 graph has None.
    if (ArgumentsOf(trace) || trace.canonicalized_input_signature().has_none_value()) continue;
    if (graph.model().IsBroken(trace) || UndecodableArguments(trace, At(trace))) continue;
    out.Add(At(trace).Field("canonicalized_input_signature"), entry.key(),
            "the input signature of trace '{}' is not a pair of positional and keyword arguments, so "
            "tf.saved_model.load fails",
            entry.key());
  }
}

void TracesFitParameters(const RevivedGraph& graph, Reporter& out) {
  TraceArgumentsArePairs(graph, out);
  std::unordered_set<std::string_view> reported;  // A function and its child `trace_0` share a trace.
  for (int id = 0; id < graph.size(); ++id) {
    const SavedObject& object = *graph.Object(id);
    const auto parameters = ParametersOf(object);
    if (!parameters || parameters->obstacle() || graph.model().IsBroken(object)) continue;
    for (const std::string_view name : TraceNamesOf(object)) {
      const SavedConcreteFunction* trace = graph.Trace(name);
      if (trace == nullptr) continue;
      const auto arguments = ArgumentsOf(*trace);
      std::optional<std::string> refusal = arguments ? parameters->Refusal(*arguments) : std::nullopt;
      if (trace->canonicalized_input_signature().has_none_value()) refusal = "records no arguments";
      if (!refusal) continue;
      if (!reported.insert(name).second) break;
      out.Add(At(object).Field(object.has_function() ? "function" : "bare_concrete_function").Field("function_spec"),
              graph.PathOf(id), "trace '{}' of {} {}, so tf.saved_model.load fails", name, graph.Describe(id),
              *refusal);
      break;
    }
  }
}

constexpr Rule kObjectSignatureRules[] = {
    {
        .id = "object/bad-value",
        .summary = "A Python value that the object graph stores cannot be decoded.",
        .details =
            "Function specs and the input and output signatures of traces are nests of Python values. This fires "
            "when such a nest or a value in it is missing, a named tuple has an invalid or repeated name, a tensor "
            "spec has no dtype or a dimension below -1, or a sparse or ragged spec has the wrong state. "
            "`tf.saved_model.load` decodes them all, used or not; the C++ loader and TensorFlow Serving never read "
            "them. A name that Python only reserves is a warning, as TensorFlow itself writes such names.",
        .help = kExportObjectsAgain,
        .check = Each<StoredValuesDecode>,
    },
    {
        .id = "object/function-spec",
        .summary = "The Python signature of a saved function cannot be rebuilt.",
        .details =
            "A function has no `function_spec`; its `fullargspec` lacks one of the seven fields of Python's "
            "`FullArgSpec`; a parameter has no name or occurs twice; a method has no `self`; or the "
            "`input_signature` has more specs than there are parameters, or leaves out one without a default. "
            "`tf.saved_model.load` refuses the model. A parameter that is a Python keyword is a warning: TensorFlow "
            "writes it for a signature input of that name, and the model still serves.",
        .help = kExportObjectsAgain,
        .check = Each<ParametersCanBeRebuilt>,
    },
    {
        .id = "object/trace-arguments",
        .summary = "A trace records arguments that its Python function does not take.",
        .details =
            "`tf.saved_model.load` binds the recorded arguments of each trace to the function's parameters, as "
            "Python does in a call. It refuses the model when the record is not a pair of positional and keyword "
            "arguments, or has too many, too few, an unknown keyword, or two values for one parameter.",
        .help = kExportObjectsAgain,
        .check = Each<TracesFitParameters>,
    },
};

}  // namespace

RuleTable ObjectSignatureRules() { return kObjectSignatureRules; }

}  // namespace modellint
