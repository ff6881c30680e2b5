#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "base/text.h"
#include "engine/rule.h"
#include "formats/tensorflow/graph/edge_types.h"
#include "formats/tensorflow/graph/graph.h"
#include "formats/tensorflow/graph/program.h"
#include "formats/tensorflow/graph/signatures.h"
#include "formats/tensorflow/served/shared_trunk.h"
#include "model/dtype.h"
#include "model/shape.h"
#include "rules/common/graph_wording.h"
#include "rules/common/lost_scopes.h"
#include "rules/common/shared_causes.h"

namespace modellint {
namespace {

// An input or output of a signature.
struct SignaturePort {
  const Signature& signature;
  bool is_input;
  const std::string& key;
  const tensorflow::TensorInfo& info;

  std::string Describe() const {
    return fmt::format("{} '{}' of signature '{}'", is_input ? "input" : "output", key, signature.name);
  }
  std::string Subject() const { return fmt::format("{}:{}", signature.name, key); }
  // The field that names its tensors.
  Place NamePlace() const {
    return At(info).Field(info.has_coo_sparse()         ? "coo_sparse"
                          : info.has_composite_tensor() ? "composite_tensor"
                                                        : "name");
  }
  bool IsBroken() const { return signature.program.model().IsBroken(info); }
};

std::vector<SignaturePort> PortsOfSignature(const Signature& signature) {
  std::vector<SignaturePort> ports;
  for (const auto& input : signature.def.inputs()) ports.push_back({signature, true, input.key(), input.value()});
  for (const auto& output : signature.def.outputs()) ports.push_back({signature, false, output.key(), output.value()});
  return ports;
}

std::optional<std::string> WhyNoSuchTensor(const Program& program, std::string_view name, const Reporter& out) {
  if (name.empty()) return "names no tensor";
  const Source source = program.top().Resolve(name);
  if (source.node == nullptr) {
    return fmt::format("is '{}', which is not in the graph{}", name, SuggestNode(out, program.top(), NodeNameOf(name)));
  }
  // A bare name may stand for a node that is only run.
  if (source.resolved() || !source.has_index || program.model().IsBroken(source.node->def())) return std::nullopt;
  return fmt::format("is '{}', but that node has {}", name, Counted(source.node->output_ports().size(), "output"));
}

std::shared_ptr<const SharedCause> CauseOfMissingTensor(const Program& program, std::string_view name) {
  if (name.empty()) return nullptr;
  const std::string_view scope = program.top().Find(NodeNameOf(name)) == nullptr ? LostScopeOf(program, name) : "";
  return CauseIn(
      program.model(),
      {.things = "inputs and outputs of signatures",
       .after = scope.empty() ? fmt::format(" are '{}', which is not in the graph", name)
                              : fmt::format(" are in the scope '{}', of which the graph has no node", scope)});
}

void SignatureTensorsExist(const Signature& signature, Reporter& out) {
  for (const SignaturePort& port : PortsOfSignature(signature)) {
    for (const std::string_view name : TensorNamesOf(port.info)) {
      const std::optional<std::string> why = WhyNoSuchTensor(signature.program, name, out);
      if (!why) continue;
      const bool is_part = port.info.has_coo_sparse() || port.info.has_composite_tensor();
      out.Add(port.NamePlace(), port.Subject(), "{}{} {}", is_part ? "a part of " : "", port.Describe(), *why)
          .Because(CauseOfMissingTensor(signature.program, name));
      break;
    }
  }
}

// The shapes that the graph records for a tensor.
std::array<Shape, 2> RecordedShapesOf(const Source& source) {
  constexpr int kLastProducerWithScalarForUnknown = 21;
  const Node& node = *source.node;
  std::array<Shape, 2> shapes;
  if (node.op() == "Placeholder" || node.op() == "PlaceholderV2") shapes[0] = node.ShapeAttr("shape");
  if (shapes[0].IsScalar() && node.graph().program().producer() <= kLastProducerWithScalarForUnknown)
    shapes[0] = Shape();
  const auto* recorded = node.Attr("_output_shapes");
  if (recorded != nullptr && source.port >= 0 && source.port < recorded->list().shape_size()) {
    shapes[1] = Shape(recorded->list().shape(static_cast<int>(source.port)));
  }
  return shapes;
}

struct TensorInfoMismatch {
  std::string_view field;
  std::string text;
};

std::optional<TensorInfoMismatch> TensorInfoProblem(const Program& program, const tensorflow::TensorInfo& info) {
  for (const tensorflow::TensorInfo& component : info.composite_tensor().components()) {
    if (auto problem = TensorInfoProblem(program, component))
      return TensorInfoMismatch{"composite_tensor", std::move(problem->text)};
  }
  const std::string& name = info.has_coo_sparse() ? info.coo_sparse().values_tensor_name() : info.name();
  const Source source = program.top().Resolve(name);
  if (name.empty() || !source.resolved()) return std::nullopt;
  if (IsDefinedType(info.dtype()) && IsDefinedType(source.type) && BaseType(info.dtype()) != BaseType(source.type)) {
    if (HasDoubtfulOutputs(*source.node)) return std::nullopt;
    return TensorInfoMismatch{"dtype", fmt::format("is declared as {}, but tensor '{}' is {}", TypeName(info.dtype()),
                                                   name, TypeName(source.type))};
  }
  // A sparse tensor states the shape of the dense one that it stands for.
  if (!info.has_tensor_shape() || info.has_coo_sparse()) return std::nullopt;
  const Shape stated(info.tensor_shape());
  for (const Shape& recorded : RecordedShapesOf(source)) {
    if (stated.CompatibleWith(recorded)) continue;
    return TensorInfoMismatch{"tensor_shape", fmt::format("is declared with shape {}, but tensor '{}' has shape {}",
                                                          stated.ToString(), name, recorded.ToString())};
  }
  return std::nullopt;
}

void SignatureTensorsMatch(const Signature& signature, Reporter& out) {
  for (const SignaturePort& port : PortsOfSignature(signature)) {
    const auto problem = port.IsBroken() ? std::nullopt : TensorInfoProblem(signature.program, port.info);
    if (!problem) continue;
    out.Add(At(port.info).Field(problem->field), port.Subject(), "{} {}", port.Describe(), problem->text)
        .Because(CauseIn(
            signature.program.model(),
            {.before = "each of ", .things = "inputs and outputs of signatures", .after = " " + problem->text}));
  }
}

// A broken input may have been meant for any placeholder, and a broken output may lead anywhere.
bool HasBrokenPort(const std::vector<SignaturePort>& ports) {
  return std::ranges::any_of(ports, &SignaturePort::IsBroken);
}

void PlaceholdersAreFed(const Signature& signature, Reporter& out) {
  if (HasBrokenPort(PortsOfSignature(signature))) return;
  std::vector<std::string_view> unfed;
  for (const Node* node : UnfedPlaceholdersOf(signature)) {
    if (!node->is_ambiguous()) unfed.emplace_back(node->name());
  }
  if (unfed.empty()) return;
  std::ranges::sort(unfed);
  const std::string lack = fmt::format("no input for {} {}, so every request fails",
                                       unfed.size() == 1 ? "placeholder" : "placeholders", QuotedList(unfed, 3));
  out.Add(At(signature.def), signature.name, "signature '{}' has {}", signature.name, lack)
      .Because(CauseIn(signature.program.model(), {.things = "signatures", .after = " have " + lack}));
}

void InputsAreNotOutputs(const Signature& signature, Reporter& out) {
  std::map<std::pair<const Node*, int64_t>, std::string_view> fed;
  for (const SignaturePort& port : PortsOfSignature(signature)) {
    if (port.IsBroken()) continue;
    for (const std::string_view name : TensorNamesOf(port.info)) {
      const Source source = signature.program.top().Resolve(name);
      if (!source.resolved()) continue;
      if (port.is_input) {
        fed.emplace(std::pair(source.node, source.port), port.key);
      } else if (const auto input = fed.find({source.node, source.port}); input != fed.end()) {
        out.Add(port.NamePlace(), port.Subject(), "{} is '{}', the very tensor of input '{}'", port.Describe(), name,
                input->second);
        break;
      }
    }
  }
}

// For an object-based model, tf.saved_model.load does not read the SignatureDefs.
void InputsAreDistinct(const Signature& signature, Reporter& out) {
  const Program& program = signature.program;
  if (!program.in_saved_model() || program.is_object_based()) return;
  const std::vector<SignaturePort> ports = PortsOfSignature(signature);
  // By key, since the order of a map differs from one export to the next.
  std::map<std::string_view, const SignaturePort*> inputs;
  for (const SignaturePort& port : ports) {
    if (port.is_input && !port.IsBroken()) inputs[port.key] = &port;
  }
  std::map<std::pair<const Node*, int64_t>, std::string_view> fed;
  for (const auto& [key, port] : inputs) {
    for (const std::string_view name : TensorNamesOf(port->info)) {
      const Source source = program.top().Resolve(name);
      if (!source.resolved()) continue;
      const std::string_view first = fed.try_emplace({source.node, source.port}, key).first->second;
      if (first == key) continue;
      out.Add(port->NamePlace(), port->Subject(), "{} is '{}', and so is input '{}', so tf.saved_model.load fails",
              port->Describe(), name, first)
          .Because(CauseIn(
              program.model(),
              {.things = "inputs",
               .after = fmt::format(" are '{}', and so is input '{}', so tf.saved_model.load fails", name, first)}));
      break;
    }
  }
}

void DefaultSignatureExists(const Program& program, Reporter& out) {
  if (!program.in_saved_model() || !HasTag(*program.meta_graph(), "serve")) return;
  std::vector<std::string_view> names;
  for (const Signature& signature : Signature::AllIn(program)) names.emplace_back(signature.name);
  if (std::ranges::find(names, "serving_default") != names.end()) return;
  std::ranges::sort(names);
  const Place place = At(program.meta_graph()->meta_info_def()).Field("tags");
  if (names.empty()) {
    out.Add(place, "serving_default", "the model has no signature, so a server has nothing to call");
  } else {
    out.Add(place, "serving_default", "the model has no signature 'serving_default', so a request must name {}{}",
            names.size() > 1 ? "one of " : "", QuotedList(names));
  }
}

constexpr Rule kSignatureRules[] = {
    {
        .id = "signature/dangling-tensor",
        .summary = "A signature names a tensor that is not in the graph.",
        .details = "An input or output, or a part of a sparse or composite one, names no top-level node or an output "
                   "that the node lacks. The C++ and TF1 loaders load the model, and every request then fails.",
        .help = "update the signature when you rename or remove nodes",
        .check = Each<SignatureTensorsExist>,
    },
    {
        .id = "signature/tensor-mismatch",
        .summary = "A signature states another type or shape than its tensor has.",
        .details = "The stated dtype differs from the tensor's, or the stated shape contradicts the placeholder's "
                   "`shape` or the node's `_output_shapes`. A request that follows a wrong input fails; a wrong "
                   "output misleads clients without any error. A shape that is merely less exact is fine.",
        .help = "build the entry from the tensor itself, with tf.compat.v1.saved_model.build_tensor_info",
        .check = Each<SignatureTensorsMatch>,
    },
    {
        .id = "signature/fed-and-fetched",
        .summary = "One tensor is both an input and an output of a signature.",
        .details = "Python runs such a signature, but a C or C++ session, and so TensorFlow Serving, refuses it.",
        .help = "return tf.identity of the input",
        .check = Each<InputsAreNotOutputs>,
    },
    {
        .id = "signature/shared-input",
        .severity = Severity::kWarning,
        .summary = "Two inputs of a signature are one tensor.",
        .details =
            "`tf.saved_model.load` makes a function of each signature of a TF1 SavedModel, and refuses the whole "
            "model if a tensor would be two of its arguments. The TF1 loader takes the model.",
        .help = "keep one key for the tensor, or give each key a placeholder of its own",
        .check = Each<InputsAreDistinct>,
    },
    {
        .id = "signature/unfed-placeholder",
        .summary = "A signature's outputs need a placeholder that is none of its inputs.",
        .details = "Walking back from the outputs over data and control edges, and stopping at the inputs, reaches a "
                   "`Placeholder`. The model loads, and every request fails. A training switch or a dropout rate is "
                   "the usual cause.",
        .help = "add it to the inputs, or make it a constant or a placeholder_with_default",
        .check = Each<PlaceholdersAreFed>,
    },
    {
        .id = "signature/no-default",
        .severity = Severity::kNote,
        .summary = "A model for serving has no default signature.",
        .details = "A meta graph tagged `serve` has no signature `serving_default`, which is the one that a request "
                   "gets when it names none.",
        .help = "to serve the model, save it with signatures={'serving_default': ...}",
        .check = Each<DefaultSignatureExists>,
    },
};

}  // namespace

RuleTable SignatureRules() { return kSignatureRules; }

}  // namespace modellint
