// Makes a .tflite file of JSON with the field names of formats/tflite/tflite.fbs. README.md has the short forms.
#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include <flatbuffers/idl.h>
#include <nlohmann/json.hpp>

#include "formats/tflite/tflite_decoder.h"
#include "formats/tflite/tflite_names.h"
#include "tests/support/encoders.h"
#include "tests/support/paths.h"

namespace modellint {
namespace {

template <typename T>
void AppendLittleEndian(T number, std::vector<uint8_t>& bytes) {
  const auto* first = reinterpret_cast<const uint8_t*>(&number);
  bytes.insert(bytes.end(), first, first + sizeof(T));
}

Result<std::string> FlatbufferOfJson(const std::string& schema_path, const std::string& json) {
  std::string schema;
  flatbuffers::Parser parser;
  if (!flatbuffers::LoadFile(SourcePath(schema_path).c_str(), false, &schema) || !parser.Parse(schema.c_str()) ||
      !parser.Parse(json.c_str())) {
    return Fail("{}", parser.error_);
  }
  return std::string(reinterpret_cast<const char*>(parser.builder_.GetBufferPointer()), parser.builder_.GetSize());
}

void ExpandTfliteBuffer(nlohmann::json& buffer) {
  if (buffer.contains("metadata")) {
    const Result<std::string> encoded =
        FlatbufferOfJson("formats/tflite/metadata/metadata.fbs", buffer["metadata"].dump());
    if (!encoded) throw std::invalid_argument(encoded.error().message);
    buffer = {{"data", std::vector<uint8_t>(encoded->begin(), encoded->end())}};
  }
  std::vector<uint8_t> bytes;
  const nlohmann::json data = buffer.value("data", nlohmann::json(0));
  if (data.is_array()) return;
  const std::string text = data.is_string() ? data.get<std::string>() : std::string(data.get<size_t>(), '\0');
  bytes.assign(text.begin(), text.end());
  for (const nlohmann::json& value : buffer.value("float32", nlohmann::json::array())) {
    AppendLittleEndian(value.is_string() ? std::stof(value.get<std::string>()) : value.get<float>(), bytes);
  }
  for (const int64_t value : buffer.value("int64", std::vector<int64_t>())) AppendLittleEndian(value, bytes);
  for (const int32_t value : buffer.value("int32", std::vector<int32_t>())) AppendLittleEndian(value, bytes);
  for (const int16_t value : buffer.value("int16", std::vector<int16_t>())) AppendLittleEndian(value, bytes);
  for (const int8_t value : buffer.value("int8", std::vector<int8_t>())) AppendLittleEndian(value, bytes);
  for (const char* key : {"data", "float32", "int64", "int32", "int16", "int8"}) buffer.erase(key);
  if (!bytes.empty()) buffer["data"] = bytes;
}

void ExpandTfliteOperator(nlohmann::json& op, const nlohmann::json& opcodes) {
  if (!op.contains("options")) return;
  const nlohmann::json& code = opcodes.at(op.value("opcode_index", 0U));
  const int builtin = std::max(code.value("builtin_code", 0), code.value("deprecated_builtin_code", 0));
  const TfliteOptionsReader* reader = FindTfliteOptionsReader(TfliteBuiltinNames()[static_cast<size_t>(builtin)]);
  if (reader == nullptr) return;
  const bool more = reader->builtin.starts_with("STABLEHLO") || reader->builtin == "REDUCE_WINDOW";
  const std::string field = more ? "builtin_options_2" : "builtin_options";
  op[field + "_type"] = reader->table;
  op[field] = op["options"];
  op.erase("options");
}

void ExpandTfliteModel(nlohmann::json& model) {
  model.emplace("version", 3);
  model.erase("unused");
  for (const char* list : {"operator_codes", "subgraphs", "buffers", "signature_defs"}) {
    model.emplace(list, nlohmann::json::array());
  }
  for (nlohmann::json& code : model["operator_codes"]) {
    if (!code.value("builtin_code", nlohmann::json()).is_string()) continue;
    const auto names = TfliteBuiltinNames();
    const auto name = std::ranges::find(names, code["builtin_code"].get<std::string>());
    if (name != names.end()) code["builtin_code"] = name - names.begin();
  }
  for (nlohmann::json& buffer : model["buffers"]) ExpandTfliteBuffer(buffer);
  for (nlohmann::json& subgraph : model["subgraphs"]) {
    for (const char* list : {"tensors", "operators"}) subgraph.emplace(list, nlohmann::json::array());
    subgraph.erase("unused");
    for (nlohmann::json& op : subgraph["operators"]) ExpandTfliteOperator(op, model["operator_codes"]);
  }
  for (nlohmann::json& signature : model["signature_defs"]) {
    for (const char* list : {"inputs", "outputs"}) signature.emplace(list, nlohmann::json::array());
  }
}

}  // namespace

Result<EncodedFiles> EncodeTflite(const std::string& path, const std::string& text) {
  std::string expanded;
  try {
    nlohmann::json model = nlohmann::json::parse(text);
    ExpandTfliteModel(model);
    expanded = model.dump();
  } catch (const std::exception& error) {
    return Fail("{}", error.what());
  }
  const Result<std::string> bytes = FlatbufferOfJson("formats/tflite/tflite.fbs", expanded);
  if (!bytes) return bytes.error();
  return EncodedFiles{{path, *bytes}};
}

}  // namespace modellint
