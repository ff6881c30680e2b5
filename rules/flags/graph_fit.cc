#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/text.h"
#include "engine/rule.h"
#include "formats/converter/bound_graph.h"
#include "formats/tensorflow/graph/reach.h"

namespace modellint {
namespace {

using FedPorts = std::set<std::pair<const Node*, int64_t>>;

FedPorts FedPortsOf(const BoundGraph& bound) {
  FedPorts ports;
  for (const Source& source : bound.fed) ports.emplace(source.node, source.port);
  return ports;
}

// People often give only the last part of a scoped name.
std::string SuggestArray(const Graph& graph, std::string_view name, const Reporter& out) {
  const std::string_view node_name = name.substr(0, name.find(':'));
  std::string nearest = out.Suggest(node_name, graph.nodes(), &Node::name);
  if (!nearest.empty()) return nearest;
  const auto last_part = [](const Node& node) {
    return std::string_view(node.name()).substr(node.name().rfind('/') + 1);
  };
  if (out.Suggest(node_name, graph.nodes(), last_part) != fmt::format("; did you mean '{}'?", node_name)) return "";
  return fmt::format("; did you mean '{}'?", std::ranges::find(graph.nodes(), node_name, last_part)->name());
}

void ArraysAreInGraph(const BoundGraph& bound, Reporter& out) {
  for (const auto& [listed, source] : bound.arrays) {
    if (source.resolved()) continue;
    if (source.node == nullptr) {
      out.Add(listed->place, listed->name, "{} is not in '{}'{}", listed->Describe(), bound.model.path(),
              SuggestArray(bound.program->top(), listed->name, out));
      continue;
    }
    const int64_t count = source.node->output_ports().size();
    Finding& finding = out.Add(listed->place, listed->name, "{} is not in '{}': the {} node '{}' has {}",
                               listed->Describe(), bound.model.path(), source.node->op(), source.node->name(),
                               count == 0 ? "no outputs" : Counted(count, "output"));
    finding.fault.help =
        count == 0 ? "name a tensor; a node without outputs can only be a control output" : "ports count from 0";
  }
}

// Each Placeholder that an output needs and no input feeds, with that output.
std::vector<std::pair<const Node*, const Node*>> FindUnfedPlaceholders(const BoundGraph& bound) {
  if (bound.fetched.empty()) return {};
  const FedPorts fed = FedPortsOf(bound);
  const auto is_fed = [&](const Source& source) { return fed.contains({source.node, source.port}); };
  std::vector<const Node*> roots;
  for (const Source& source : bound.fetched) {
    if (!source.control && !is_fed(source)) roots.push_back(source.node);
  }
  const Reach reach(*bound.program, roots, {.control_edges = false, .is_cut = is_fed});
  std::vector<std::pair<const Node*, const Node*>> unfed;
  for (const Node* node : reach.nodes()) {
    if (node->op() != "Placeholder" && node->op() != "PlaceholderV2") continue;
    unfed.emplace_back(node, unfed.size() < Reporter::kShownPerRule ? reach.ChainTo(*node).front() : nullptr);
  }
  return unfed;
}

void ConverterInputsAreFed(const BoundGraph& bound, Reporter& out) {
  const ConverterRequest& request = bound.request;
  for (const auto& [placeholder, output] : FindUnfedPlaceholders(bound)) {
    const Node* root = output;
    const auto listed =
        root == nullptr ? bound.arrays.end() : std::ranges::find_if(bound.arrays, [&](const BoundGraph::Array& array) {
          return array.listed->role == ListedArray::Role::kOutput && array.source.node == root;
        });
    const bool found = listed != bound.arrays.end();
    out.Add(found ? listed->listed->place : request.Where(request.flags()), placeholder->name(),
            "{} needs the Placeholder '{}', which is not among the inputs",
            found ? listed->listed->Describe() : "an output", placeholder->name())
        .Help("add '{}' to {}input_arrays", placeholder->name(), request.is_command() ? "--" : "");
  }
}

void InputsAreUsed(const BoundGraph& bound, Reporter& out) {
  // A wrong output or a wrong input in the place of the right one is reported already.
  const auto has_defect = [](const ListedArray& array) { return array.defect != ListedArray::Defect::kNone; };
  if (bound.fetched.empty() || std::ranges::any_of(bound.request.arrays, has_defect) ||
      !FindUnfedPlaceholders(bound).empty())
    return;
  const FedPorts fed = FedPortsOf(bound);
  FedPorts read;
  std::unordered_set<const Node*> awaited;
  const auto stops_at_input = [&](const Source& source) {
    if (source.control && source.port < 0) {
      const auto next = fed.lower_bound({source.node, 0});
      if (next == fed.end() || next->first != source.node) return false;
      awaited.insert(source.node);
      return true;
    }
    if (!fed.contains({source.node, source.port})) return false;
    read.emplace(source.node, source.port);
    return true;
  };
  std::vector<const Node*> roots;
  for (const Source& source : bound.fetched) {
    if (!stops_at_input(source)) roots.push_back(source.node);
  }
  const Reach reach(*bound.program, roots, {.is_cut = stops_at_input});
  for (const auto& [listed, source] : bound.arrays) {
    if (listed->input == nullptr || read.contains({source.node, source.port}) || awaited.contains(source.node))
      continue;
    out.Add(listed->place, listed->name, "no output depends on {}, so the model gets an input that it never reads",
            listed->Describe());
  }
}

void InputShapesFitPlaceholders(const BoundGraph& bound, Reporter& out) {
  for (const BoundGraph::Array& array : bound.arrays) {
    if (!bound.HasShapeMismatch(array)) continue;
    const tflite::InputArray& input = *array.listed->input;
    out.Add(bound.request.Where(input, "shape"), input.name(), "{} is given the shape {}, but its Placeholder has {}",
            array.listed->Describe(), GivenShape(input.shape()).ToString(),
            bound.PlaceholderShape(*array.source.node).ToString());
  }
}

void InputTypesFitPlaceholders(const BoundGraph& bound, Reporter& out) {
  for (const BoundGraph::Array& array : bound.arrays) {
    if (!BoundGraph::HasTypeMismatch(array)) continue;
    const tflite::InputArray& input = *array.listed->input;
    out.Add(bound.request.Where(input, "data_type"), input.name(), "{} is given the type {}, but its Placeholder is {}",
            array.listed->Describe(), tflite::IODataType_Name(input.data_type()),
            TypeName(array.source.node->TypeAttr("dtype")));
  }
}

void FlagsFitSavedModel(const Model& model, Reporter& out) {
  for (const ConverterRequest& request : ConverterRequest::AllIn(model)) {
    if (request.no_saved_model) out.Add(*request.no_saved_model);
  }
  for (const BoundGraph& bound : BoundGraph::AllIn(model)) {
    for (const Fault& fault : bound.saved_model_faults) out.Add(fault);
  }
}

constexpr Rule kFlagsGraphRules[] = {
    {
        .id = "flags/saved-model-mismatch",
        .summary = "The flags do not fit the SavedModel that they convert.",
        .details = "`saved_model_dir` holds no SavedModel; the version is not the model's schema version; no meta "
                   "graph has exactly the tags; an exported name is no signature key; or inputs and outputs are "
                   "listed that are not exactly the tensor names of one signature, `:0` included. The converter "
                   "refuses each, except that it silently drops a wrong exported name beside a right one. An "
                   "absolute path that is not there is not reported.",
        .help = "`modellint inspect` shows the model's tags and signatures",
        .check = FlagsFitSavedModel,
    },
    {
        .id = "flags/unknown-array",
        .summary = "The flags name a tensor or node that the graph lacks.",
        .details = "An input, output, control output, or array of an RNN state that is not `discardable` names no "
                   "node, or a port past the node's outputs. The converter refuses this, even with "
                   "`allow_nonexistent_arrays`; it only ignores the states.",
        .help = "use the name that the node has in the graph",
        .check = Each<ArraysAreInGraph>,
    },
    {
        .id = "flags/unfed-placeholder",
        .summary = "An output needs a Placeholder that is no input.",
        .details = "Following data edges back from the outputs, and stopping at the inputs, reaches a "
                   "`Placeholder`. The converter refuses this. With custom or Flex ops allowed it succeeds, and the "
                   "model cannot run. For native `toco`, state arrays count as inputs.",
        .help = "add the Placeholder to the inputs",
        .check = Each<ConverterInputsAreFed>,
    },
    {
        .id = "flags/unused-input",
        .severity = Severity::kWarning,
        .summary = "No output depends on an input.",
        .details = "Following data and control edges back from all outputs, and stopping at the inputs, never "
                   "reaches this one. The converter keeps it as a dead input; native `toco` aborts.",
        .help = "remove the input, or add the output that needs it",
        .check = Each<InputsAreUsed>,
    },
    {
        .id = "flags/shape-mismatch",
        .summary = "An input's shape contradicts its Placeholder's.",
        .details =
            "The ranks differ, or two known sizes do. A ModelFlags message may change dimension 0, the batch size; "
            "`tflite_convert` may not. The command refuses a mismatch. The converter behind it takes a message's shape "
            "unchecked, unless a later op objects.",
        .help = "give the Placeholder's rank and sizes, or export the graph with the shape that you need",
        .check = Each<InputShapesFitPlaceholders>,
    },
    {
        .id = "flags/type-mismatch",
        .summary = "An input's `data_type` is not its Placeholder's.",
        .details = "`data_type` describes the source graph, so it stays `FLOAT` in a quantized conversion. The "
                   "converter mostly refuses a mismatch, but where a Cast reads the input it silently changes the "
                   "model's input type.",
        .help = "give the Placeholder's type or none; the inference type is what asks for quantization",
        .check = Each<InputTypesFitPlaceholders>,
    },
};

}  // namespace

RuleTable FlagsGraphRules() { return kFlagsGraphRules; }

}  // namespace modellint
