#include "formats/tflite/tflite_file.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>

#include "formats/tflite/tflite_decoder.h"
#include "formats/tflite/tflite_image.h"
#include "formats/tflite/tflite_names.h"
#include "tflite_generated.h"

namespace modellint {
namespace {

class TfliteDecoder : private TfliteListCopier {
 public:
  explicit TfliteDecoder(std::span<const uint8_t> image)
      : TfliteListCopier(kMaxExpansion * image.size()), image_(image) {}

  std::optional<TfliteFile> Decode() {
    const tflite_tables::Model& model = *tflite_tables::GetModel(image_.data());
    TfliteFile file;
    file.version = model.version();
    file.opcodes = List<TfliteOpcode>(model.operator_codes());
    for (const TfliteOpcode& code : file.opcodes) {
      options_readers_.push_back(code.is_custom() ? nullptr : FindTfliteOptionsReader(code.Name()));
    }
    file.description = Text(model.description());
    file.has_buffer_list = model.buffers() != nullptr;
    file.subgraphs = List<TfliteSubgraph>(model.subgraphs());
    file.buffers = List<FileRange>(model.buffers());
    file.metadata = List<TfliteLabel>(model.metadata());
    file.signatures = List<TfliteSignature>(model.signature_defs());
    if (exhausted()) return std::nullopt;
    return file;
  }

  static constexpr uint64_t kMaxExpansion = 8;

 private:
  template <typename To, typename From>
  std::vector<To> List(const flatbuffers::Vector<flatbuffers::Offset<From>>* list) {
    if (list == nullptr || !Spend(sizeof(uint32_t) * list->size())) return {};
    std::vector<To> items;
    items.reserve(list->size());
    for (const From* item : *list) items.push_back(Copy(*item));
    return items;
  }

  TfliteOpcode Copy(const tflite_tables::OperatorCode& code) {
    return {std::max<int32_t>(code.builtin_code(), code.deprecated_builtin_code()), Text(code.custom_code()),
            code.version(), code.custom_code() != nullptr};
  }

  TfliteTensor Copy(const tflite_tables::Tensor& table) {
    TfliteTensor tensor;
    tensor.name = Text(table.name());
    tensor.type = static_cast<uint8_t>(table.type());
    tensor.shape = Numbers<int64_t>(table.shape());
    tensor.shape_signature = Numbers<int64_t>(table.shape_signature());
    tensor.buffer = table.buffer();
    tensor.has_rank = table.has_rank() || !tensor.shape.empty();
    tensor.is_variable = table.is_variable();
    tensor.is_external = table.external_buffer() != 0;
    if (table.sparsity() != nullptr) tensor.sparsity = Copy(*table.sparsity());
    tensor.sparse = table.sparsity() != nullptr;
    if (const tflite_tables::Quantization* quantization = table.quantization()) {
      tensor.scales = Numbers<float>(quantization->scale());
      tensor.zero_points = Numbers<int64_t>(quantization->zero_point());
      tensor.quantized_dimension = quantization->quantized_dimension();
      tensor.quantization_details = quantization->details_type();
    }
    return tensor;
  }

  TfliteSparsity Copy(const tflite_tables::Sparsity& sparsity) {
    return {Numbers<int32_t>(sparsity.traversal_order()), Numbers<int32_t>(sparsity.block_map()),
            List<TfliteSparsity::Dimension>(sparsity.dim_metadata()),
            sparsity.traversal_order() != nullptr && sparsity.dim_metadata() != nullptr};
  }

  static TfliteSparsity::Dimension Copy(const tflite_tables::SparseDimension& dimension) {
    return {dimension.format(), dimension.dense_size(),
            dimension.array_segments() != nullptr && dimension.array_indices() != nullptr};
  }

  TfliteOperator Copy(const tflite_tables::Operator& table) {
    TfliteOperator op;
    op.opcode = table.opcode_index();
    op.inputs = Numbers<int32_t>(table.inputs());
    op.outputs = Numbers<int32_t>(table.outputs());
    op.intermediates = Numbers<int32_t>(table.intermediates());
    if (table.large_custom_options_offset() > 1) {
      op.large_options = {table.large_custom_options_offset(), table.large_custom_options_size()};
    }
    op.custom_options = RangeOf(table.custom_options());
    if (op.opcode < options_readers_.size() && options_readers_[op.opcode] != nullptr) {
      op.options = options_readers_[op.opcode]->read(table, *this);
    }
    return op;
  }

  TfliteSubgraph Copy(const tflite_tables::Subgraph& subgraph) {
    return {Text(subgraph.name()),
            List<TfliteTensor>(subgraph.tensors()),
            Numbers<int32_t>(subgraph.inputs()),
            Numbers<int32_t>(subgraph.outputs()),
            List<TfliteOperator>(subgraph.operators()),
            subgraph.tensors() != nullptr};
  }

  FileRange RangeOf(const flatbuffers::Vector<uint8_t>* bytes) const {
    if (bytes == nullptr) return {};
    return {static_cast<uint64_t>(bytes->Data() - image_.data()), bytes->size()};
  }

  FileRange Copy(const tflite_tables::Buffer& buffer) const {
    if (buffer.offset() > 1) return {buffer.offset(), buffer.size()};
    return RangeOf(buffer.data());
  }

  TfliteLabel Copy(const tflite_tables::Metadata& metadata) { return {Text(metadata.name()), metadata.buffer()}; }
  TfliteLabel Copy(const tflite_tables::TensorMap& entry) { return {Text(entry.name()), entry.tensor_index()}; }

  TfliteSignature Copy(const tflite_tables::SignatureDef& signature) {
    return {Text(signature.signature_key()),       signature.subgraph_index(),
            List<TfliteLabel>(signature.inputs()), List<TfliteLabel>(signature.outputs()),
            signature.signature_key() != nullptr,  signature.inputs() != nullptr,
            signature.outputs() != nullptr};
  }

  std::span<const uint8_t> image_;
  std::vector<const TfliteOptionsReader*> options_readers_;  // By opcode index.
};

bool VerifiesAsTflite(std::span<const uint8_t> image) {
  // The default of a million tables is too few for a large model. No file without shared tables reaches this many.
  constexpr flatbuffers::uoffset_t kMaxDepth = 64;
  const auto max_tables = static_cast<flatbuffers::uoffset_t>(image.size() / sizeof(uint32_t));
  flatbuffers::Verifier verifier(image.data(), image.size(), kMaxDepth, max_tables);
  return tflite_tables::VerifyModelBuffer(verifier);
}

std::string ReadMinRuntimeVersion(const File& file, const TfliteFile& model) {
  constexpr uint64_t kLongestVersion = 64;
  const auto entry = std::ranges::find(model.metadata, "min_runtime_version", &TfliteLabel::name);
  if (entry == model.metadata.end() || entry->index >= model.buffers.size()) return "";
  const FileRange& range = model.buffers[entry->index];
  if (range.offset >= file.size()) return "";
  const Result<std::string> text = file.Read(range.offset, std::min(range.size, kLongestVersion));
  return text ? text->substr(0, text->find('\0')) : "";
}

}  // namespace

bool TfliteOpcode::is_custom() const { return builtin == kTfliteCustomCode; }

std::string TfliteOpcode::Name() const {
  if (is_custom()) return custom;
  const auto code = static_cast<size_t>(builtin);
  return code < TfliteBuiltinNames().size() ? std::string(TfliteBuiltinNames()[code])
                                            : fmt::format("builtin {}", builtin);
}

Result<TfliteFile, TfliteError> ReadTfliteFile(const File& file) {
  const Result<std::string> head = file.Read(0, 8);
  if (!head) return TfliteError{true, head.error().message};
  if (head->size() < 8) return TfliteError{false, "it is too short for the 8-byte header"};
  if (!head->ends_with(tflite_tables::ModelIdentifier())) {
    return TfliteError{false, "bytes 4 to 7 are not the identifier 'TFL3'"};
  }
  const Result<TfliteImage> image = TfliteImage::Read(file);
  if (!image) return TfliteError{true, image.error().message};
  if (!VerifiesAsTflite(image->bytes())) {
    return TfliteError{
        false,
        fmt::format("its tables do not fit together in its {} bytes, so it is cut short or damaged", file.size())};
  }
  std::optional<TfliteFile> model = TfliteDecoder(image->bytes()).Decode();
  if (!model) {
    return TfliteError{
        false, fmt::format("its tables share lists that come to more than {} times its size, which is the limit",
                           TfliteDecoder::kMaxExpansion)};
  }
  model->size = file.size();
  model->min_runtime_version = ReadMinRuntimeVersion(file, *model);
  return std::move(*model);
}

}  // namespace modellint
