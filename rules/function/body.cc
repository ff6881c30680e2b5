#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <fmt/core.h>

#include "base/text.h"
#include "engine/rule.h"
#include "formats/tensorflow/graph/edge_types.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/program.h"
#include "model/dtype.h"
#include "rules/common/graph_wording.h"
#include "rules/common/shared_causes.h"

namespace modellint {
namespace {

// An input of a body's node, or a `ret` value.
struct BodyReference {
  const Node* node = nullptr;  // Null for a `ret` value.
  int position = 0;            // In `input` or `ret`.
  std::string_view text{};
  Source source{};
};

// Python's loader looks tensors up by their text, and knows only `arg` and `node:out:i`.
bool IsSpeltForPythonLoader(const Source& source) {
  return source.control || (source.node != nullptr) == source.has_index;
}

bool IsSoundReference(const Source& source, bool object_based) {
  return source.resolved() && (!object_based || IsSpeltForPythonLoader(source));
}

std::string OutputNamesOf(const Node& node) {
  std::vector<std::string_view> names;
  for (const auto& output : node.op_def()->output_arg()) names.emplace_back(output.name());
  return QuotedList(names);
}

std::string WhyMalformed(const Source& source) {
  const Node* node = source.node;
  const auto* output = node != nullptr ? node->output_ports().ArgAt(0) : nullptr;
  if (output == nullptr) return "a function body names a tensor as node:output:index";
  return fmt::format("a function body names a tensor as node:output:index, such as '{}:{}:0'", node->name(),
                     output->name());
}

std::string WhyNoSuchPort(const BodyReference& reference) {
  const Node* node = reference.source.node;
  if (node == nullptr) return "that argument is a single tensor";
  const std::string_view output = Split(reference.text, ':').at(1);
  const auto range = node->output_ports().RangeOf(output);
  return fmt::format("output '{}' of '{}' has {}", output, node->name(), Counted(range ? range->count : 0, "tensor"));
}

std::string WhyUnsound(const Graph& graph, const BodyReference& reference, const Reporter& out) {
  const Source& source = reference.source;
  const std::string_view name = NodeNameOf(reference.text);
  if (source.control && reference.node == nullptr) return "a control input is no tensor";
  switch (source.status) {
    case Source::Status::kMalformed:
      return WhyMalformed(source);
    case Source::Status::kNoSuchNode:
      if (source.control && graph.Find(name) != nullptr) return fmt::format("a control input is just '^{}'", name);
      if (graph.FindArgument(name) >= 0) return fmt::format("'{}' is an argument, which has no outputs", name);
      return fmt::format("the function has no node or argument '{}'{}", name, SuggestNode(out, graph, name));
    case Source::Status::kNoSuchOutput:
      return fmt::format("the outputs of op '{}' are {}", source.node->op(), OutputNamesOf(*source.node));
    case Source::Status::kNoSuchPort:
      return WhyNoSuchPort(reference);
    case Source::Status::kResolved:
      break;
  }
  return fmt::format("tf.saved_model.load only reads it when spelt '{}'",
                     source.node != nullptr ? fmt::format("{}:0", reference.text) : std::string(name));
}

Tally<BodyReference> UnsoundReferencesIn(const Graph& graph) {
  const bool object_based = graph.program().is_object_based();
  Tally<BodyReference> unsound;
  const auto add = [&](const BodyReference& reference) {
    if (graph.Find(reference.text) != nullptr && Contains(reference.text, ":")) return;  // The node's name is at fault.
    const bool is_missing = reference.source.status == Source::Status::kNoSuchNode;
    unsound.Add(is_missing ? NodeNameOf(reference.text) : reference.text, reference);
  };
  for (const Node& node : graph.nodes()) {
    for (int i = 0; const Source& source : node.inputs()) {
      if (!IsSoundReference(source, object_based)) add({&node, i, node.def().input(i), source});
      ++i;
    }
  }
  for (int i = 0; i < graph.function()->ret_size(); ++i) {
    const std::string& text = graph.function()->ret(i).value();
    const Source source = graph.Resolve(text);
    if (source.control || !IsSoundReference(source, object_based)) add({nullptr, i, text, source});
  }
  return unsound;
}

void BodyReferencesResolve(const Graph& graph, Reporter& out) {
  if (!graph.is_function() || graph.program().model().IsBroken(*graph.function())) return;
  const Tally<BodyReference> unsound = UnsoundReferencesIn(graph);
  for (const auto& [key, reference, count] : unsound.groups()) {
    if (reference.source.status == Source::Status::kNoSuchNode && IsMisnamedIn(graph, key)) continue;
    const std::string why = WhyUnsound(graph, reference, out);
    if (const Node* node = reference.node) {
      out.Add(node->place().Field("input", reference.position), node->QualifiedName(), "{} reads '{}'{}, but {}",
              node->Describe(), reference.text, AndMore(count, "use"), why)
          .Because(CauseIn(
              graph.program().model(),
              {.things = "inputs", .of = "of ", .after = " name no tensor of their function", .least = kManyFaults}));
    } else {
      const std::string& output = graph.function()->ret(reference.position).key();
      out.Add(At(*graph.function()).Key("ret", output), graph.name(), "{} returns '{}' as '{}', but {}",
              graph.Describe(), reference.text, output, why);
    }
  }
}

// Compares the keys of `ret` or `control_ret` with the names that the signature declares.
template <typename Entries>
void CheckReturnKeys(const Graph& graph, const std::vector<std::string_view>& declared, const Entries& entries,
                     std::string_view field, Reporter& out) {
  std::unordered_set<std::string_view> keys;
  for (const auto& entry : entries) keys.insert(entry.key());
  std::vector<std::string_view> missing;
  for (const std::string_view name : declared) {
    if (!keys.contains(name)) missing.push_back(name);
  }
  for (const std::string_view name : declared) keys.erase(name);
  std::vector<std::string_view> surplus(keys.begin(), keys.end());
  std::ranges::sort(surplus);
  const std::string_view noun = field == "ret" ? "output" : "control output";
  if (!missing.empty()) {
    out.Add(surplus.empty() ? At(*graph.function()).Field("signature") : At(*graph.function()).Key(field, surplus[0]),
            graph.name(), "{} has no `{}` entry for {} {}{}", graph.Describe(), field, noun, QuotedList(missing),
            surplus.empty() ? "" : fmt::format(", but has one for the undeclared {}", QuotedList(surplus)));
  } else if (!surplus.empty()) {
    out.Add(At(*graph.function()).Key(field, surplus[0]), graph.name(),
            "{} has a `{}` entry for {}, but declares no such {}", graph.Describe(), field, QuotedList(surplus), noun);
  }
}

void CheckReturnTypes(const Graph& graph, Reporter& out) {
  std::unordered_map<std::string_view, DataType> declared;
  for (const auto& output : graph.function()->signature().output_arg()) declared.emplace(output.name(), output.type());
  for (const auto& entry : graph.function()->ret()) {
    const auto wanted = declared.find(entry.key());
    const Source source = graph.Resolve(entry.value());
    if (wanted == declared.end() || !IsDefinedType(wanted->second) || !IsDefinedType(source.type)) continue;
    if (BaseType(source.type) == BaseType(wanted->second)) continue;
    if (source.node != nullptr && HasDoubtfulOutputs(*source.node)) continue;
    out.Add(At(*graph.function()).Key("ret", entry.key()), graph.name(),
            "{} declares output '{}' as {}, but returns '{}', which is {}", graph.Describe(), entry.key(),
            TypeName(wanted->second), entry.value(), TypeName(source.type));
  }
}

void CheckControlReturnNodes(const Graph& graph, Reporter& out) {
  for (const auto& entry : graph.function()->control_ret()) {
    if (graph.Find(entry.value()) != nullptr) continue;
    out.Add(At(*graph.function()).Key("control_ret", entry.key()), graph.name(),
            "control output '{}' of {} is node '{}', which is not in the body{}", entry.key(), graph.Describe(),
            entry.value(), SuggestNode(out, graph, entry.value()));
  }
}

void ReturnsMatchSignature(const Graph& graph, Reporter& out) {
  if (!graph.is_function() || graph.program().model().IsBroken(*graph.function())) return;
  const tensorflow::FunctionDef& function = *graph.function();
  std::vector<std::string_view> outputs;
  for (const auto& output : function.signature().output_arg()) outputs.emplace_back(output.name());
  CheckReturnKeys(graph, outputs, function.ret(), "ret", out);
  CheckReturnTypes(graph, out);
  const auto& controls = function.signature().control_output();
  CheckReturnKeys(graph, {controls.begin(), controls.end()}, function.control_ret(), "control_ret", out);
  CheckControlReturnNodes(graph, out);
}

constexpr Rule kFunctionBodyRules[] = {
    {
        .id = "function/bad-input-ref",
        .summary = "An input or return value in a function body names no tensor.",
        .details = "A body names tensors as `arg`, `arg:i`, `node:out` or `node:out:i`, where `out` is an output name "
                   "of the node's op, and control inputs as `^node` or `^arg`. Anything else fails when the function "
                   "first runs. `tf.saved_model.load` fails at once, and in an object-based SavedModel it also "
                   "refuses the forms `arg:i` and `node:out`.",
        .help = "point the input at a tensor of this function, or export the model again",
        .check = Each<BodyReferencesResolve>,
    },
    {
        .id = "function/ret-mismatch",
        .summary = "What a function returns is not what its signature declares.",
        .details = "The keys of `ret` are not the output names, a returned tensor has another type than its output, "
                   "the keys of `control_ret` are not the control outputs, or a control output is no node of the "
                   "body. TensorFlow refuses a missing entry and a wrong type. It accepts a surplus entry and drops "
                   "it.",
        .help = "make `ret` and `control_ret` agree with the signature",
        .check = Each<ReturnsMatchSignature>,
    },
};

}  // namespace

RuleTable FunctionBodyRules() { return kFunctionBodyRules; }

}  // namespace modellint
