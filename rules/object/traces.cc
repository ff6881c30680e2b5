// What the object graph records of a trace, against the function that it names.
#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "engine/rule.h"
#include "model/dtype.h"
#include "model/protobuf/map_entries.h"
#include "model/shape.h"
#include "rules/common/shared_causes.h"
#include "rules/object/nest.h"
#include "rules/object/object.h"
#include "rules/object/parameters.h"
#include "rules/object/revived_graph.h"

namespace modellint {
namespace {

using tensorflow::OpDef;
using tensorflow::SavedConcreteFunction;
using tensorflow::SavedObject;

struct LibraryTrace {
  const RevivedGraph& graph;
  const std::string& name;
  const SavedConcreteFunction& def;
  const tensorflow::FunctionDef& function;
  const OpDef& signature = function.signature();

  // The inputs that a caller passes; captures feed the rest. Negative if there are too many of those.
  int passed_count() const { return signature.input_arg_size() - def.bound_inputs_size(); }

  // None once something is broken: damage to a function or an object would show here a second time.
  static std::vector<LibraryTrace> AllIn(const Model& model) {
    std::vector<LibraryTrace> traces;
    if (model.HasBrokenParts()) return traces;
    for (const RevivedGraph& graph : RevivedGraph::AllIn(model)) {
      for (const auto& entry : graph.def().concrete_functions()) {
        const Graph* function = graph.program().FindFunction(entry.key());
        if (function != nullptr) traces.push_back({graph, entry.key(), entry.value(), *function->function()});
      }
    }
    return traces;
  }
};

// A type of `specs` that the first `count` arguments have too few of. Order is left aside, as releases differ in how
// they order keyword arguments.
std::optional<DataType> TypeWithoutArgument(const NestTensors& specs, const ArgDefs& args, int count) {
  std::map<DataType, int> available;
  for (int i = 0; i < count; ++i) {
    if (args.Get(i).type() == tensorflow::DT_INVALID) return std::nullopt;
    ++available[BaseType(args.Get(i).type())];
  }
  for (const NestTensors::Spec& spec : specs.plain) {
    if (--available[BaseType(spec.type)] < 0) return spec.type;
  }
  return std::nullopt;
}

void CheckTraceInputShapes(const LibraryTrace& trace, const NestTensors& specs, Reporter& out) {
  const auto arguments = ArgumentsOf(trace.def);
  const auto* recorded = Lookup(trace.function.attr(), "_input_shapes");
  const bool order_is_certain =
      arguments && arguments->keywords.fields_size() <= 1 && specs.exact && specs.components == 0;
  if (!order_is_certain || recorded == nullptr || recorded->list().shape_size() < specs.size()) return;
  for (int i = 0; i < specs.size(); ++i) {
    const Shape promised(*specs.plain[i].shape);
    const Shape taken(recorded->list().shape(i));
    if (promised.CompatibleWith(taken)) continue;
    out.Add(At(trace.def).Field("canonicalized_input_signature"), trace.name,
            "trace '{}' is called with shape {}, but its input '{}' has shape {}", trace.name, promised.ToString(),
            trace.signature.input_arg(i).name(), taken.ToString())
        .AtMost(Severity::kWarning);
    return;
  }
}

bool CheckTraceInputs(const LibraryTrace& trace, Reporter& out) {
  const NestTensors specs = TensorsIn(trace.def.canonicalized_input_signature());
  const bool is_counted = specs.exact && ArgumentsOf(trace.def).has_value();
  if (specs.size() > trace.passed_count() || (is_counted && specs.size() != trace.passed_count())) {
    out.Add(At(trace.def).Field("canonicalized_input_signature"), trace.name,
            "trace '{}' is called with {} and {}, but its function takes {}", trace.name,
            Counted(specs.size(), "tensor"), Counted(trace.def.bound_inputs_size(), "capture"),
            Counted(trace.signature.input_arg_size(), "input"));
    return false;
  }
  const auto type = TypeWithoutArgument(specs, trace.signature.input_arg(), trace.passed_count());
  if (type) {
    out.Add(At(trace.def).Field("canonicalized_input_signature"), trace.name,
            "trace '{}' is called with a tensor of type {}, for which its function has no input", trace.name,
            TypeName(*type));
    return false;
  }
  CheckTraceInputShapes(trace, specs, out);
  return true;
}

void TraceFitsItsFunction(const LibraryTrace& trace, Reporter& out) {
  if (!CheckTraceInputs(trace, out)) return;
  const NestTensors specs = TensorsIn(trace.def.output_signature());
  const int count = trace.signature.output_arg_size();
  const Place place = At(trace.def).Field("output_signature");
  // Only plain specs give a count that is sure enough to find one too few.
  const bool is_counted = specs.exact && specs.components == 0 && !specs.plain.empty();
  if (specs.size() > count || (is_counted && specs.size() < count)) {
    out.Add(place, trace.name, "trace '{}' promises {}, but its function returns {}", trace.name,
            Counted(specs.size(), "tensor"), count);
  } else if (const auto type = TypeWithoutArgument(specs, trace.signature.output_arg(), count)) {
    out.Add(place, trace.name, "trace '{}' promises a tensor of type {}, which its function does not return",
            trace.name, TypeName(*type));
  }
}

DataType CreatedType(const RevivedGraph& graph, const SavedObject& resource) {
  const SavedObject* creator = graph.Object(ChildId(resource, "_create_resource"));
  if (creator == nullptr || creator->function().concrete_functions_size() != 1) return tensorflow::DT_INVALID;
  const Graph* function = graph.program().FindFunction(creator->function().concrete_functions(0));
  if (function == nullptr || function->function()->signature().output_arg_size() != 1) return tensorflow::DT_INVALID;
  return function->function()->signature().output_arg(0).type();
}

// The type of the tensor that a function gets for the object; DT_INVALID if unknown.
DataType TypeWhenCaptured(const RevivedGraph& graph, const SavedObject& object) {
  if (object.has_variable()) return tensorflow::DT_RESOURCE;
  if (object.has_asset()) return tensorflow::DT_STRING;
  if (object.has_resource()) return CreatedType(graph, object);
  const Node* node = object.has_constant() ? graph.program().top().Find(object.constant().operation()) : nullptr;
  return node != nullptr ? node->TypeAttr("dtype") : tensorflow::DT_INVALID;
}

// Other user objects, such as sharded variables, may stand for a tensor.
bool IsPlainContainer(const SavedObject& object) {
  const std::string_view identifier = object.user_object().identifier();
  return object.registered_name().empty() &&
         (identifier == "_generic_user_object" || identifier == "signature_map" ||
          identifier.starts_with("trackable_") || identifier.starts_with("_tf_keras_"));
}

std::optional<std::string> CaptureProblem(const RevivedGraph& graph, const SavedObject& object,
                                          const OpDef::ArgDef& arg) {
  if (IsPlainContainer(object)) return "it is a plain object and no tensor";
  const DataType type = TypeWhenCaptured(graph, object);
  if (type != tensorflow::DT_INVALID && arg.type() != tensorflow::DT_INVALID && type != BaseType(arg.type())) {
    return fmt::format("it is {} that gives {} where the input takes {}", KindPhrase(object), TypeName(type),
                       TypeName(arg.type()));
  }
  if (object.has_variable() && arg.handle_data_size() == 1 && arg.handle_data(0).dtype() != object.variable().dtype()) {
    return fmt::format("it holds {} where the function expects {}", TypeName(object.variable().dtype()),
                       TypeName(arg.handle_data(0).dtype()));
  }
  return std::nullopt;
}

void CapturesFitInputs(const LibraryTrace& trace, Reporter& out) {
  if (trace.passed_count() < 0) return;
  for (int i = 0; i < trace.def.bound_inputs_size(); ++i) {
    const int id = trace.def.bound_inputs(i);
    const SavedObject* object = trace.graph.Object(id);
    const OpDef::ArgDef& arg = trace.signature.input_arg(trace.passed_count() + i);
    const auto problem = object != nullptr ? CaptureProblem(trace.graph, *object, arg) : std::nullopt;
    if (!problem) continue;
    out.Add(At(trace.def).Field("bound_inputs", i), trace.name, "trace '{}' captures {} for its input '{}', but {}",
            trace.name, trace.graph.Describe(id), arg.name(), *problem)
        .Because(CauseIn(
            trace.graph.model(),
            {.things = "traces", .after = fmt::format(" capture {}, but {}", trace.graph.Describe(id), *problem)}));
    return;
  }
}

constexpr Rule kObjectTraceRules[] = {
    {
        .id = "object/trace-mismatch",
        .summary = "The recorded inputs or outputs of a trace are not those of its function.",
        .details = "The tensor specs of a trace's input signature and its `bound_inputs` do not add up to the "
                   "function's inputs, in number or type; or its output signature differs so from what the function "
                   "returns. Calling the function fails, and so does `tf.saved_model.load` if it needs the "
                   "function. An input of another shape is a warning. The rule waits until no earlier rule finds an "
                   "error in the graph.",
        .help = kExportObjectsAgain,
        .check = Each<TraceFitsItsFunction>,
    },
    {
        .id = "object/capture-mismatch",
        .summary = "A trace captures an object that cannot feed its input.",
        .details =
            "Each of a trace's `bound_inputs` feeds one of the function's last inputs. A variable gives a resource "
            "handle, an asset a string, a constant its own type, and a module, list or dictionary nothing. "
            "`tf.saved_model.load` refuses an object that gives no tensor; with a wrong type the call fails. The "
            "rule waits until no earlier rule finds an error in the graph.",
        .help = kExportObjectsAgain,
        .check = Each<CapturesFitInputs>,
    },
};

}  // namespace

RuleTable ObjectTraceRules() { return kObjectTraceRules; }

}  // namespace modellint
