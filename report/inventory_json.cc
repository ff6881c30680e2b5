#include <array>
#include <map>

#include <fmt/core.h>

#include "report/inventory.h"
#include "report/json_text.h"

namespace modellint {
namespace {

template <typename Item, typename ToJson>
ReportJson InventoryArray(const std::vector<Item>& items, ToJson to_json) {
  ReportJson array = ReportJson::array();
  for (const Item& item : items) array.push_back(to_json(item));
  return array;
}

ReportJson ShapeJson(const Shape& shape) { return shape.has_rank() ? ReportJson(shape.dims()) : ReportJson(); }

ReportJson DtypeJson(DataType dtype) {
  return dtype == tensorflow::DT_INVALID ? ReportJson() : ReportJson(TypeName(dtype));
}

ReportJson PortJson(const PortSpec& port) {
  ReportJson json = {{"name", port.key},
                     {"dtype", DtypeJson(port.spec.dtype)},
                     {"shape", ShapeJson(port.spec.shape)},
                     {"encoding", port.spec.EncodingName()},
                     {"tensors", port.tensors}};
  if (port.position) json["position"] = *port.position;
  if (const auto& given = port.quantization)
    json["quantization"] = {{"scale", given->scale}, {"zero_point", given->zero_point}};
  return json;
}

ReportJson SignatureJson(const SignatureSpec& signature) {
  return {{"name", signature.name},
          {"method", TextOrNull(signature.method)},
          {"inputs", InventoryArray(signature.inputs.ports, PortJson)},
          {"outputs", InventoryArray(signature.outputs.ports, PortJson)}};
}

ReportJson GraphJson(const GraphSummary& graph) {
  std::map<std::string, int64_t> ops;
  for (const OpUse& use : graph.ops) ops[use.op] = use.count;
  ReportJson json = {{"tags", graph.tags},
                     {"written_by", TextOrNull(graph.written_by)},
                     {"signatures", InventoryArray(graph.signatures, SignatureJson)},
                     {"placeholders", InventoryArray(graph.placeholders, PortJson)},
                     {"nodes", graph.nodes},
                     {"functions", graph.functions},
                     {"ops", ops},
                     {"oldest_release", TextOrNull(graph.age.oldest_release)},
                     {"limiting_ops", graph.age.limiting_ops},
                     {"unknown_ops", graph.age.unknown_ops}};
  for (const OpUse& use : graph.ops) {
    if (!use.versions.empty()) json["op_versions"][use.op] = use.versions;
  }
  if (graph.device) json["arena_bytes_at_least"] = graph.device->arena_bytes;
  return json;
}

ReportJson ValuesJson(const ValueStatistics& values) {
  const ValueRange& range = values.range;
  const auto if_finite = [&](double number) { return range.finite > 0 ? ReportJson(number) : ReportJson(); };
  return {{"min", if_finite(range.min)},
          {"max", if_finite(range.max)},
          {"mean", if_finite(range.Mean())},
          {"std", if_finite(values.deviation)},
          {"zeros", range.zeros},
          {"nan", range.nans},
          {"inf", range.infinities},
          {"histogram", values.histogram}};
}

ReportJson TensorJson(const InventoryTensor& tensor, bool with_values) {
  constexpr std::array<std::string_view, 4> kRoleNames = {"parameter", "optimizer", "copy", "other"};
  ReportJson json = {{"name", tensor.name},
                     {"variable", TextOrNull(tensor.variable)},
                     {"role", kRoleNames.at(static_cast<size_t>(tensor.role))},
                     {"dtype", DtypeJson(tensor.dtype)},
                     {"shape", ShapeJson(tensor.shape)},
                     {"bytes", tensor.bytes},
                     {"slices", tensor.slices}};
  if (with_values) json["values"] = tensor.values ? ValuesJson(*tensor.values) : ReportJson();
  return json;
}

// Two lists, since readers of `tensors` take each name for a key of the checkpoint.
void WriteTensorsJson(const Inventory& model, bool in_graph, const TextSink& write) {
  std::vector<const InventoryTensor*> tensors;
  for (const InventoryTensor& tensor : model.tensors) {
    if (tensor.is_in_graph == in_graph) tensors.push_back(&tensor);
  }
  write(fmt::format("\n      \"{}\": ", in_graph ? "constants" : "tensors"));
  const auto to_json = [&](const InventoryTensor* tensor) { return TensorJson(*tensor, model.has_values); };
  WriteJsonLines(tensors, "      ", to_json, write);
}

ReportJson ModelFileJson(const ModelFile& file) { return {{"path", file.path}, {"bytes", file.bytes}}; }

ReportJson JsonWithoutTensors(const Inventory& model) {
  return {{"path", model.path},
          {"kind", model.kind},
          {"message", TextOrNull(model.message_type)},
          {"bytes", TotalBytes(model.files)},
          {"parameters", model.Parameters()},
          {"optimizer_bytes", model.BytesOf(TensorRole::kOptimizer)},
          {"duplicate_bytes", model.BytesOf(TensorRole::kCopy)},
          {"files", InventoryArray(model.files, ModelFileJson)},
          {"graphs", InventoryArray(model.graphs, GraphJson)},
          {"problems", model.problems}};
}

}  // namespace

void WriteInventoryJson(std::span<const Inventory> models, const TextSink& write) {
  write("{\n  \"version\": 1,\n  \"models\": [");
  for (const Inventory& model : models) {
    write(&model == models.data() ? "\n    {" : ",\n    {");
    const ReportJson members = JsonWithoutTensors(model);
    for (const auto& [key, value] : members.items())
      write(fmt::format("\n      \"{}\": {},", key, ReplaceEvery(JsonText(value, 2), "\n", "\n      ")));
    WriteTensorsJson(model, /*in_graph=*/false, write);
    write(",");
    WriteTensorsJson(model, /*in_graph=*/true, write);
    write("\n    }");
  }
  write("\n  ]\n}\n");
}

}  // namespace modellint
