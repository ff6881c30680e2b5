#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/path.h"
#include "base/text.h"
#include "engine/rule.h"
#include "formats/server/triton.h"

namespace modellint {
namespace {

// By the numbers of Triton's types.
constexpr std::array kDtypesOfTriton = {tensorflow::DT_INVALID, tensorflow::DT_BOOL,   tensorflow::DT_UINT8,
                                        tensorflow::DT_UINT16,  tensorflow::DT_UINT32, tensorflow::DT_UINT64,
                                        tensorflow::DT_INT8,    tensorflow::DT_INT16,  tensorflow::DT_INT32,
                                        tensorflow::DT_INT64,   tensorflow::DT_HALF,   tensorflow::DT_FLOAT,
                                        tensorflow::DT_DOUBLE,  tensorflow::DT_STRING, tensorflow::DT_BFLOAT16};

// An input or output of the config, beside the signature's.
struct TritonPort {
  Place place;
  std::string_view side;
  const std::string& name;
  inference::DataType type;
  std::optional<std::vector<int64_t>> dims;  // Nothing where Triton fills them in, or does not compare them.
  bool is_reshaped;
  const PortList& offered;
  const PortSpec* spec;  // Null if the signature lacks it.

  // Triton takes an unknown rank, and a scalar, to allow any shape.
  bool is_compared() const { return spec != nullptr && dims && spec->spec.shape.rank() > 0; }
};

template <typename Entry>
TritonPort TritonPortOf(const Entry& entry, std::string_view side, const PortList& offered, bool is_ragged) {
  const auto spec = std::ranges::find(offered.ports, entry.name(), &PortSpec::key);
  const auto& dims = entry.has_reshape() ? entry.reshape().shape() : entry.dims();
  const bool has_dims = !is_ragged && (entry.has_reshape() || !dims.empty());
  return {At(entry),
          side,
          entry.name(),
          entry.data_type(),
          has_dims ? std::optional(std::vector<int64_t>(dims.begin(), dims.end())) : std::nullopt,
          entry.has_reshape(),
          offered,
          spec != offered.ports.end() ? &*spec : nullptr};
}

std::vector<TritonPort> TritonPortsOf(const TritonSignature& served) {
  std::vector<TritonPort> ports;
  if (served.signature == nullptr) return ports;
  for (const auto& input : served.config.input())
    ports.push_back(TritonPortOf(input, "input", served.signature->inputs, input.allow_ragged_batch()));
  for (const auto& output : served.config.output())
    ports.push_back(TritonPortOf(output, "output", served.signature->outputs, !served.config.batch_output().empty()));
  return ports;
}

bool HasFixedRows(const PortSpec& port) { return port.spec.shape.rank() > 0 && port.spec.shape.dims()[0] >= 0; }

std::string DimsText(const std::vector<int64_t>& dims) {
  std::string text;
  for (const int64_t dim : dims) text += fmt::format("{}{}", text.empty() ? "" : ", ", dim);
  return "[" + text + "]";
}

void ConfigNamesItsFolder(const TritonModel& triton, Reporter& out) {
  const std::string folder = AbsolutePath(FolderOf(triton.owner.source().file));
  const std::string& name = triton.config.name();
  if (!triton.has_versions || name.empty() || name == NameOf(folder)) return;
  const std::string shown = FolderOf(triton.owner.source().file);
  const bool is_checkout = shown == "." || triton.owner.tree().Exists(JoinPath(shown, ".git"));
  out.Add(At(triton.config).Field("name"), name, "the model is named '{}', but its folder '{}', so Triton refuses it",
          name, NameOf(folder))
      .AtMost(is_checkout ? Severity::kWarning : Severity::kError);
}

void ConfigNamesSignatureKeys(const TritonSignature& served, Reporter& out) {
  if (served.signature == nullptr) {
    std::vector<std::string_view> names;
    for (const SignatureSpec& signature : served.graph.signatures) names.push_back(signature.name);
    out.Add(At(served.config).Key("parameters", "TF_SIGNATURE_DEF"), "TF_SIGNATURE_DEF",
            "'{}' lacks the signature that TF_SIGNATURE_DEF names; it has {}", served.saved_model, QuotedList(names))
        .AtMost(Severity::kWarning)
        .Help("name one of the model's signatures");
  }
  for (const TritonPort& port : TritonPortsOf(served)) {
    if (port.spec != nullptr || port.name.empty()) continue;
    std::vector<std::string_view> keys;
    std::string hint;
    for (const PortSpec& offered : port.offered.ports) {
      keys.push_back(offered.key);
      if (std::ranges::count(offered.tensors, port.name) + std::ranges::count(offered.tensors, port.name + ":0") > 0)
        hint = fmt::format("; that is the name of the tensor behind '{}'", offered.key);
    }
    std::ranges::sort(keys);
    out.Add(port.place.Field("name"), port.name, "signature '{}' of '{}' has no {} '{}', only {}{}",
            served.signature->name, served.saved_model, port.side, port.name, QuotedList(keys, 10), hint);
  }
}

void ConfigHasSignatureTypes(const TritonSignature& served, Reporter& out) {
  for (const TritonPort& port : TritonPortsOf(served)) {
    if (port.spec == nullptr || port.type == inference::TYPE_INVALID) continue;
    const auto* fitting = std::ranges::find(kDtypesOfTriton, port.spec->spec.dtype);
    const auto wanted = static_cast<int>(fitting - kDtypesOfTriton.begin());
    if (wanted == port.type || wanted == 0) continue;
    Finding& finding =
        out.Add(port.place.Field("data_type"), port.name, "{} '{}' is {} in the config, but {} in '{}'", port.side,
                port.name, inference::DataType_Name(port.type), TypeName(port.spec->spec.dtype), served.saved_model);
    if (fitting != kDtypesOfTriton.end()) finding.Help("write data_type: {}", inference::DataType_Name(wanted));
  }
}

std::vector<int64_t> WholeShapeOf(const TritonPort& port, bool is_batched) {
  std::vector<int64_t> dims = *port.dims;
  if (is_batched) dims.insert(dims.begin(), -1);
  return dims;
}

// A free dimension of the model may be fixed for an input, but not for an output.
bool FitsSignature(const TritonPort& port, bool is_batched) {
  return std::ranges::equal(
      WholeShapeOf(port, is_batched), port.spec->spec.shape.dims(),
      [&](int64_t given, int64_t own) { return given == own || (own < 0 && port.side == "input"); });
}

// With max_batch_size 0, Triton turns batching on by itself if the signature allows it and the dims leave the batch
// out.
bool IsBatchedByTriton(const TritonSignature& served, const std::vector<TritonPort>& ports) {
  if (served.config.max_batch_size() > 0) return true;
  if (std::ranges::any_of(served.signature->inputs.ports, HasFixedRows) ||
      std::ranges::any_of(served.signature->outputs.ports, HasFixedRows)) {
    return false;
  }
  const auto first = std::ranges::find_if(ports, &TritonPort::is_compared);
  return first != ports.end() && first->dims->size() + 1 == first->spec->spec.shape.rank();
}

void ConfigHasSignatureShapes(const TritonSignature& served, Reporter& out) {
  const std::vector<TritonPort> ports = TritonPortsOf(served);
  const bool is_batched = !ports.empty() && IsBatchedByTriton(served, ports);
  for (const TritonPort& port : ports) {
    if (!port.is_compared() || (is_batched && HasFixedRows(*port.spec)) || FitsSignature(port, is_batched)) continue;
    const std::vector<int64_t>& own = port.spec->spec.shape.dims();
    const std::vector<int64_t> wanted(own.begin() + (is_batched ? 1 : 0), own.end());
    out.Add(port.place.Field(port.is_reshaped ? "reshape" : "dims"), port.name,
            "{} '{}' has the shape {} in the config{}, but {} in '{}'", port.side, port.name,
            DimsText(WholeShapeOf(port, is_batched)), is_batched ? ", where Triton puts the batch before dims" : "",
            DimsText(own), served.saved_model)
        .Help("write {}", wanted.empty()     ? "dims: [1] and reshape { shape: [] }"
                          : port.is_reshaped ? fmt::format("reshape {{ shape: {} }}", DimsText(wanted))
                                             : "dims: " + DimsText(wanted));
  }
}

void BatchedModelHasFreeRows(const TritonSignature& served, Reporter& out) {
  if (served.signature == nullptr || served.config.max_batch_size() <= 0) return;
  const auto report = [&](std::string_view side, const PortSpec& port) -> Finding& {
    return out.Add(At(served.config).Field("max_batch_size"), port.key,
                   "max_batch_size is {}, but {} '{}' of '{}' has the shape {}, whose first dimension is fixed",
                   served.config.max_batch_size(), side, port.key, served.saved_model,
                   DimsText(port.spec.shape.dims()));
  };
  const auto& inputs = served.signature->inputs.ports;
  if (const auto input = std::ranges::find_if(inputs, HasFixedRows); input != inputs.end()) {
    report("input", *input);
    return;
  }
  for (const TritonPort& port : TritonPortsOf(served)) {
    if (port.spec == nullptr || !HasFixedRows(*port.spec)) continue;
    report(port.side, *port.spec);
    return;
  }
  // An output that the config leaves out counts only while Triton completes configs, as it does by default.
  const auto& outputs = served.signature->outputs.ports;
  if (const auto output = std::ranges::find_if(outputs, HasFixedRows); output != outputs.end())
    report("output", *output).AtMost(served.config.output().empty() ? Severity::kError : Severity::kWarning);
}

constexpr Rule kTritonRules[] = {
    {
        .id = "triton/model-name",
        .summary = "The name in `config.pbtxt` is not that of its folder.",
        .details = "Triton refuses the model. A config without a numbered folder beside it is not judged. At the top "
                   "of a checkout, whose folder can have any name, it is a warning.",
        .help = "remove the name, which Triton then takes from the folder",
        .check = Each<ConfigNamesItsFolder>,
    },
    {
        .id = "triton/tensor-name",
        .summary = "`config.pbtxt` names an input or output that the signature lacks.",
        .details = "Triton goes by the keys of the signature, not by the names of tensors, and refuses the model. A "
                   "`TF_SIGNATURE_DEF` that names no signature is a warning.",
        .help = "use the signature's keys; `modellint inspect` lists them",
        .check = Each<ConfigNamesSignatureKeys>,
    },
    {
        .id = "triton/data-type",
        .summary = "A `data_type` in `config.pbtxt` is not the signature's.",
        .details = "Triton casts nothing, and refuses the model.",
        .help = "export the model with a type that Triton has",
        .check = Each<ConfigHasSignatureTypes>,
    },
    {
        .id = "triton/dims",
        .summary = "The `dims` in `config.pbtxt` do not give the signature's shape.",
        .details = "With `max_batch_size` above 0, `dims` leaves the batch dimension out. With 0 it has every "
                   "dimension, unless Triton can turn batching on by itself. A `reshape` counts in the place of "
                   "`dims`. A dimension that the model leaves free may be fixed for an input, but not for an output. "
                   "Triton refuses the model.",
        .help = "give the signature's shape",
        .check = Each<ConfigHasSignatureShapes>,
    },
    {
        .id = "triton/fixed-batch",
        .summary = "`config.pbtxt` asks for batches that the signature cannot take.",
        .details =
            "`max_batch_size` is above 0, and a tensor's first dimension is fixed. Triton refuses the model. For "
            "an output that the config leaves out it is a warning, since that counts only while Triton "
            "completes configs.",
        .help = "write max_batch_size: 0 and give every dimension in dims, or export with None as the first dimension",
        .check = Each<BatchedModelHasFreeRows>,
    },
};

}  // namespace

RuleTable TritonRules() { return kTritonRules; }

}  // namespace modellint
