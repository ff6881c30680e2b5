// Makes a .tflite file of JSON with the field names of formats/tflite/tflite.fbs. For brevity `version` defaults to 3,
// and a buffer's `data` may be a text or a number of zero bytes.
#include <cstdint>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "tests/support/encoders.h"
#include "tflite_generated.h"

namespace modellint {
namespace {

class TfliteJsonWriter {
 public:
  std::string Write(const nlohmann::json& model) {
    const auto opcodes = Tables(model, "operator_codes", &TfliteJsonWriter::Opcode);
    const auto subgraphs = Tables(model, "subgraphs", &TfliteJsonWriter::Subgraph);
    const auto buffers = Tables(model, "buffers", &TfliteJsonWriter::Buffer);
    const auto metadata = Tables(model, "metadata", &TfliteJsonWriter::Metadata);
    const auto signatures = Tables(model, "signature_defs", &TfliteJsonWriter::Signature);
    tflite_tables::FinishModelBuffer(
        builder_, tflite_tables::CreateModel(builder_, model.value("version", 3U), opcodes, subgraphs, 0, buffers, 0,
                                             metadata, signatures));
    return {reinterpret_cast<const char*>(builder_.GetBufferPointer()), builder_.GetSize()};
  }

 private:
  using Json = nlohmann::json;
  template <typename T>
  using Offset = flatbuffers::Offset<T>;

  template <typename T>
  Offset<flatbuffers::Vector<Offset<T>>> Tables(const Json& parent, const char* key,
                                                Offset<T> (TfliteJsonWriter::*write)(const Json&)) {
    std::vector<Offset<T>> tables;
    for (const Json& item : parent.value(key, Json::array())) tables.push_back((this->*write)(item));
    return builder_.CreateVector(tables);
  }

  template <typename T>
  Offset<flatbuffers::Vector<T>> Numbers(const Json& parent, const char* key) {
    return parent.contains(key) ? builder_.CreateVector(parent[key].get<std::vector<T>>()) : 0;
  }

  Offset<flatbuffers::String> Text(const Json& parent, const char* key) {
    return parent.contains(key) ? builder_.CreateString(parent[key].get<std::string>()) : 0;
  }

  Offset<tflite_tables::OperatorCode> Opcode(const Json& code) {
    return tflite_tables::CreateOperatorCode(builder_, static_cast<int8_t>(code.value("deprecated_builtin_code", 0)),
                                             Text(code, "custom_code"), 1, code.value("builtin_code", 0));
  }

  Offset<tflite_tables::Quantization> Quantization(const Json& parameters) {
    return tflite_tables::CreateQuantization(builder_, 0, 0, Numbers<float>(parameters, "scale"),
                                             Numbers<int64_t>(parameters, "zero_point"), 0, 0,
                                             parameters.value("quantized_dimension", 0));
  }

  Offset<tflite_tables::Tensor> Tensor(const Json& tensor) {
    return tflite_tables::CreateTensor(builder_, Numbers<int32_t>(tensor, "shape"),
                                       static_cast<int8_t>(tensor.value("type", 0)), tensor.value("buffer", 0U),
                                       Text(tensor, "name"),
                                       tensor.contains("quantization") ? Quantization(tensor["quantization"]) : 0,
                                       false, tensor.contains("sparsity") ? tflite_tables::CreateOpaque(builder_) : 0,
                                       Numbers<int32_t>(tensor, "shape_signature"), tensor.value("has_rank", false));
  }

  Offset<tflite_tables::Operator> Operator(const Json& op) {
    return tflite_tables::CreateOperator(builder_, op.value("opcode_index", 0U), Numbers<int32_t>(op, "inputs"),
                                         Numbers<int32_t>(op, "outputs"));
  }

  Offset<tflite_tables::Subgraph> Subgraph(const Json& subgraph) {
    return tflite_tables::CreateSubgraph(builder_, Tables(subgraph, "tensors", &TfliteJsonWriter::Tensor),
                                         Numbers<int32_t>(subgraph, "inputs"), Numbers<int32_t>(subgraph, "outputs"),
                                         Tables(subgraph, "operators", &TfliteJsonWriter::Operator),
                                         Text(subgraph, "name"));
  }

  Offset<tflite_tables::Buffer> Buffer(const Json& buffer) {
    const Json data = buffer.value("data", Json(0));
    const std::string text = data.is_string() ? data.get<std::string>() : std::string(data.get<size_t>(), '\0');
    const std::vector<uint8_t> bytes(text.begin(), text.end());
    return tflite_tables::CreateBufferDirect(builder_, bytes.empty() ? nullptr : &bytes,
                                             buffer.value("offset", uint64_t{0}), buffer.value("size", uint64_t{0}));
  }

  Offset<tflite_tables::Metadata> Metadata(const Json& entry) {
    return tflite_tables::CreateMetadata(builder_, Text(entry, "name"), entry.value("buffer", 0U));
  }

  Offset<tflite_tables::TensorMap> TensorMap(const Json& entry) {
    return tflite_tables::CreateTensorMap(builder_, Text(entry, "name"), entry.value("tensor_index", 0U));
  }

  Offset<tflite_tables::SignatureDef> Signature(const Json& signature) {
    return tflite_tables::CreateSignatureDef(builder_, Tables(signature, "inputs", &TfliteJsonWriter::TensorMap),
                                             Tables(signature, "outputs", &TfliteJsonWriter::TensorMap),
                                             Text(signature, "signature_key"), signature.value("subgraph_index", 0U));
  }

  flatbuffers::FlatBufferBuilder builder_;
};

}  // namespace

Result<EncodedFiles> EncodeTflite(const std::string& path, const std::string& text) {
  try {
    return EncodedFiles{{path, TfliteJsonWriter().Write(nlohmann::json::parse(text))}};
  } catch (const nlohmann::json::exception& error) {
    return Fail("{}", error.what());
  }
}

}  // namespace modellint
