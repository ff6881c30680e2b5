// What can be said of tensors and signatures without following any operator.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/text.h"
#include "formats/tflite/kernels/data_flow.h"
#include "formats/tflite/kernels/objections.h"

namespace modellint::kernels {
namespace {

std::string QuantizedAxisDefect(const TfliteTensor& tensor) {
  const int32_t axis = tensor.quantized_dimension;
  const int64_t count = std::ssize(tensor.scales);
  if (axis < 0 || (axis >= std::ssize(tensor.shape) && !tensor.shape.empty())) {
    return fmt::format("is quantized along dimension {}, but its shape is {}", axis, ValuesText(tensor.shape));
  }
  if (count == 1 || tensor.shape.empty() || tensor.shape[static_cast<size_t>(axis)] == count) return "";
  return fmt::format("has {} scales, but dimension {} of its shape {} has {}", count, axis, ValuesText(tensor.shape),
                     Counted(tensor.shape[static_cast<size_t>(axis)], "channel"));
}

// Each of these gives what follows the tensor's description, or nothing if all is well.
std::string ParameterListDefect(const TfliteTensor& tensor) {
  if (tensor.scales.empty()) return "";
  if (tensor.scales.size() == tensor.zero_points.size()) return QuantizedAxisDefect(tensor);
  return fmt::format("has {} but {}", Counted(std::ssize(tensor.scales), "scale"),
                     Counted(std::ssize(tensor.zero_points), "zero point"));
}

std::string ParameterValueDefect(const TfliteTensor& tensor, bool allows_zero_scale) {
  const TfliteType* type = FindTfliteType(tensor.type);
  for (size_t i = 0; i < tensor.scales.size(); ++i) {
    const auto channel = [&] { return tensor.scales.size() > 1 ? fmt::format(" in channel {}", i) : ""; };
    if (!std::isfinite(tensor.scales[i]) || tensor.scales[i] < 0 || (tensor.scales[i] == 0 && !allows_zero_scale)) {
      return fmt::format("has the scale {}{}, but a scale must be finite and positive", tensor.scales[i], channel());
    }
    const int64_t zero = tensor.zero_points[i];
    if (type != nullptr && type->range && (zero < type->range->min || zero > type->range->max)) {
      return fmt::format("has the zero point {}{}, but {} holds only {} to {}", zero, channel(),
                         TfliteTypeName(tensor.type), type->range->min, type->range->max);
    }
  }
  return "";
}

// The loader multiplies the sizes as unsigned numbers, so a negative one passes if nothing else is above 1.
bool SizeOverflows(const TfliteTensor& tensor) {
  auto bytes = static_cast<uint64_t>(BytesOf(TypeWithCode(tensor.type)));
  if (bytes == 0) return false;
  uint64_t count = 1;
  for (const int64_t size : tensor.shape) {
    if (__builtin_mul_overflow(count, static_cast<uint64_t>(size), &count)) return true;
  }
  return __builtin_mul_overflow(count, bytes, &bytes);
}

std::string SparsityDefect(const TfliteSparsity& sparsity) {
  if (!sparsity.has_lists) return "is sparse, but lacks its traversal_order or dim_metadata";
  const auto bad = std::ranges::find_if(sparsity.dimensions, [](const TfliteSparsity::Dimension& dimension) {
    return dimension.format != 0 && (dimension.format != 1 || !dimension.has_arrays);
  });
  if (bad == sparsity.dimensions.end()) return "";
  return fmt::format("is sparse, but its dimension {} is neither dense nor compressed with segments and indices",
                     bad - sparsity.dimensions.begin());
}

std::string DeclarationDefect(const TfliteModel& model, const TfliteTensor& tensor, bool micro) {
  const bool has_data = model.StoredBytes(tensor) > 0;
  const Type type = TypeWithCode(tensor.type);
  if (tensor.is_variable && has_data && !micro) return "is marked as a variable, but has constant data";
  if (tensor.is_variable && (kString | kResource | kVariant).Has(type)) {
    return fmt::format("is marked as a variable, which a {} cannot be", TypeText(type));
  }
  // To the loader, an empty list of bytes is data as well.
  const bool has_empty_list = tensor.buffer != 0 && !has_data && model.buffers[tensor.buffer].offset != 0;
  if (has_empty_list && !micro && !tensor.sparse && BytesOf(type) > 0 && Product(tensor.shape) > 0) {
    return fmt::format("is in buffer {}, whose data is an empty list, and so is a constant without its values",
                       tensor.buffer);
  }
  if (has_data && tensor.sparse) return SparsityDefect(tensor.sparsity);
  if (!SizeOverflows(tensor)) return "";
  return fmt::format("has the shape {}, whose size is negative or too large", ValuesText(tensor.shape));
}

PlacedObjection AboutSignature(const TfliteModel& model, size_t index, Refuser by, const std::string& reason) {
  const std::string& key = model.signatures[index].key;
  return {{Defect::kSignature, by,
           key.empty() ? fmt::format("signature {} {}", index, reason) : fmt::format("signature '{}' {}", key, reason)},
          InFile(model.path).Field("signature_defs", static_cast<int64_t>(index)),
          key};
}

void CheckLists(const TfliteModel& model, bool micro, Objections& found) {
  if (!model.has_buffer_list) {
    found.push_back({{Defect::kDeclaration, Refuser::kBoth, "the model has no list of buffers"},
                     InFile(model.path).Field("buffers"),
                     "buffers"});
  }
  for (size_t s = 0; s < model.subgraphs.size(); ++s) {
    if (model.subgraphs[s].has_tensor_list) continue;
    found.push_back({{Defect::kDeclaration, Refuser::kBoth, fmt::format("subgraph {} has no list of tensors", s)},
                     SubgraphPlace(model, s),
                     model.subgraphs[s].name});
  }
  for (size_t i = 0; i < model.signatures.size() && !micro; ++i) {
    const TfliteSignature& signature = model.signatures[i];
    if (signature.has_key && signature.has_input_list && signature.has_output_list) continue;
    const char* list = signature.has_input_list ? "list of outputs" : "list of inputs";
    found.push_back(
        AboutSignature(model, i, Refuser::kBoth, fmt::format("has no {}", signature.has_key ? list : "key")));
  }
}

std::optional<Objection> PortDefect(const TfliteModel& model, const TfliteSignature& signature, const DataFlow& flow,
                                    const TfliteLabel& port, bool is_input) {
  const TfliteSubgraph& subgraph = model.subgraphs[signature.subgraph];
  const std::vector<int32_t>& proper = is_input ? subgraph.inputs : subgraph.outputs;
  if (std::ranges::count(proper, static_cast<int32_t>(port.index)) > 0) return std::nullopt;
  const TfliteTensor& tensor = subgraph.tensors[port.index];
  const auto object = [&](Refuser by, std::string_view what) {
    return Objection{Defect::kSignature, by,
                     fmt::format("maps its {} '{}' to {}, which {}", is_input ? "input" : "output", port.name,
                                 DescribeTfliteTensor(model, signature.subgraph, port.index), what)};
  };
  if (is_input && model.StoredBytes(tensor) > 0) return object(Refuser::kBoth, "is a constant");
  if (is_input && TypeWithCode(tensor.type) == kResource) return object(Refuser::kBoth, "is a handle");
  if (flow.LacksData(port.index)) return object(Refuser::kBoth, "nothing gives a value");
  return object(Refuser::kNeither, is_input ? "is no input of the subgraph" : "is no output of the subgraph");
}

std::optional<Objection> UnnamedInput(const TfliteModel& model, const TfliteSignature& signature,
                                      const DataFlow& flow) {
  std::set<uint32_t> named;
  for (const TfliteLabel& port : signature.inputs) named.insert(port.index);
  for (const int32_t input : model.subgraphs[signature.subgraph].inputs) {
    const auto index = static_cast<uint32_t>(input);
    if (input < 0 || named.contains(index) || !flow.IsUsed(index)) continue;
    return Objection{Defect::kSignature, Refuser::kNeither,
                     fmt::format("has no name for the input {}, so nothing can feed it",
                                 DescribeTfliteTensor(model, signature.subgraph, index))};
  }
  return std::nullopt;
}

}  // namespace

Place SubgraphPlace(const TfliteModel& model, size_t subgraph) {
  return InFile(model.path).Field("subgraphs", static_cast<int64_t>(subgraph));
}

PlacedObjection AboutTensor(const TfliteModel& model, size_t subgraph, size_t tensor, Objection objection) {
  objection.reason = DescribeTfliteTensor(model, subgraph, tensor) + " " + objection.reason;
  Place place = SubgraphPlace(model, subgraph).Field("tensors", static_cast<int64_t>(tensor));
  if (objection.defect == Defect::kParameters) place = place.Field("quantization");
  return {std::move(objection), std::move(place), model.subgraphs[subgraph].tensors[tensor].name, subgraph};
}

PlacedObjection AboutOperator(const TfliteModel& model, size_t subgraph, size_t op, Objection objection) {
  const TfliteSubgraph& graph = model.subgraphs[subgraph];
  const TfliteOperator& def = graph.operators[op];
  std::string subject = model.opcodes[def.opcode].Name();
  objection.reason = fmt::format("operator {} ({}){} {}", op, subject,
                                 subgraph == 0 ? "" : fmt::format(" of subgraph {}", subgraph), objection.reason);
  if (!def.outputs.empty() && def.outputs[0] >= 0 && !graph.tensors[static_cast<size_t>(def.outputs[0])].name.empty()) {
    subject = graph.tensors[static_cast<size_t>(def.outputs[0])].name;
  }
  return {std::move(objection), SubgraphPlace(model, subgraph).Field("operators", static_cast<int64_t>(op)),
          std::move(subject), subgraph, op};
}

Objections CheckDeclarations(const TfliteModel& model, bool micro) {
  Objections found;
  CheckLists(model, micro, found);
  for (size_t s = 0; s < model.subgraphs.size(); ++s) {
    for (size_t t = 0; t < model.subgraphs[s].tensors.size(); ++t) {
      const TfliteTensor& tensor = model.subgraphs[s].tensors[t];
      if (std::string defect = DeclarationDefect(model, tensor, micro); !defect.empty()) {
        found.push_back(AboutTensor(model, s, t, {Defect::kDeclaration, Refuser::kBoth, defect}));
      } else if (defect = ParameterListDefect(tensor); !defect.empty()) {
        found.push_back(AboutTensor(model, s, t, {Defect::kParameters, Refuser::kBoth, defect}));
      }
    }
  }
  return found;
}

Objections CheckParameterValues(const TfliteModel& model) {
  Objections found;
  for (size_t s = 0; s < model.subgraphs.size(); ++s) {
    const TfliteSubgraph& subgraph = model.subgraphs[s];
    // For 16-bit activations the converter gives a channel of zero weights the scale 0, and the kernels take it.
    const bool int16 = std::ranges::any_of(
        subgraph.tensors, [](const TfliteTensor& tensor) { return tensor.type == kInt16 && !tensor.scales.empty(); });
    for (size_t t = 0; t < subgraph.tensors.size(); ++t) {
      const TfliteTensor& tensor = subgraph.tensors[t];
      if (!ParameterListDefect(tensor).empty()) continue;
      const std::string defect = ParameterValueDefect(tensor, int16 && model.StoredBytes(tensor) > 0);
      if (defect.empty()) continue;
      // An app cannot convert its numbers with the parameters of an input or output.
      const auto is_among = [&](const std::vector<int32_t>& list) {
        return s == 0 && std::ranges::count(list, static_cast<int32_t>(t)) > 0;
      };
      const bool is_port = is_among(subgraph.inputs) || is_among(subgraph.outputs);
      found.push_back(
          AboutTensor(model, s, t, {Defect::kParameters, is_port ? Refuser::kBoth : Refuser::kNeither, defect}));
      found.back().tensor = t;
    }
  }
  return found;
}

Objections CheckSignatures(const TfliteModel& model) {
  Objections found;
  std::map<uint32_t, DataFlow> flows;
  for (size_t i = 0; i < model.signatures.size(); ++i) {
    const TfliteSignature& signature = model.signatures[i];
    const DataFlow& flow = flows.try_emplace(signature.subgraph, model, signature.subgraph).first->second;
    std::optional<Objection> worst;
    for (const auto* ports : {&signature.inputs, &signature.outputs}) {
      for (const TfliteLabel& port : *ports) {
        const std::optional<Objection> defect = PortDefect(model, signature, flow, port, ports == &signature.inputs);
        if (defect && (!worst || defect->by > worst->by)) worst = defect;
      }
    }
    if (!worst) worst = UnnamedInput(model, signature, flow);
    if (worst) found.push_back(AboutSignature(model, i, worst->by, worst->reason));
  }
  return found;
}

}  // namespace modellint::kernels
