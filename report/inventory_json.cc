#include <map>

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

ReportJson TextOrNull(const std::string& text) { return text.empty() ? ReportJson() : ReportJson(text); }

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

ReportJson TensorJson(const InventoryTensor& tensor) {
  return {{"name", tensor.name},
          {"dtype", DtypeJson(tensor.dtype)},
          {"shape", ShapeJson(tensor.shape)},
          {"bytes", tensor.bytes},
          {"slices", tensor.slices}};
}

ReportJson ModelFileJson(const ModelFile& file) { return {{"path", file.path}, {"bytes", file.bytes}}; }

ReportJson InventoryModelJson(const Inventory& model) {
  return {{"path", model.path},
          {"kind", model.kind},
          {"message", TextOrNull(model.message_type)},
          {"bytes", TotalBytes(model.files)},
          {"files", InventoryArray(model.files, ModelFileJson)},
          {"graphs", InventoryArray(model.graphs, GraphJson)},
          {"tensors", InventoryArray(model.tensors, TensorJson)},
          {"problems", model.problems}};
}

}  // namespace

std::string InventoryJson(std::span<const Inventory> models) {
  ReportJson array = ReportJson::array();
  for (const Inventory& model : models) array.push_back(InventoryModelJson(model));
  return JsonText({{"version", 1}, {"models", std::move(array)}}, 2) + "\n";
}

}  // namespace modellint
