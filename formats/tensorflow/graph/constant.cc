#include "formats/tensorflow/graph/constant.h"

#include <algorithm>

#include "base/byte_reader.h"

namespace modellint {
namespace {

std::optional<size_t> ElementsUpTo(const tensorflow::TensorProto& tensor, int64_t most) {
  const std::optional<int64_t> count = Shape(tensor.tensor_shape()).Elements();
  if (!count || *count > most) return std::nullopt;
  return static_cast<size_t>(*count);
}

template <typename Value, typename List>
std::vector<Value> Padded(const List& list, size_t count) {
  std::vector<Value> values(list.begin(), list.begin() + static_cast<int>(std::min<size_t>(count, list.size())));
  values.resize(count, values.empty() ? Value() : values.back());
  return values;
}

}  // namespace

const tensorflow::TensorProto* ConstantOf(const Node* node) {
  if (node == nullptr || node->op() != "Const") return nullptr;
  const tensorflow::AttrValue* value = node->Attr("value");
  return value != nullptr && value->has_tensor() ? &value->tensor() : nullptr;
}

std::optional<std::vector<int64_t>> IntegersOf(const tensorflow::TensorProto& tensor, int64_t most) {
  const bool wide = tensor.dtype() == tensorflow::DT_INT64;
  if (!wide && tensor.dtype() != tensorflow::DT_INT32) return std::nullopt;
  const std::optional<size_t> count = ElementsUpTo(tensor, most);
  if (!count || *count >= kLargePayloadBytes / ByteWidth(tensor.dtype())) return std::nullopt;
  if (tensor.tensor_content().empty()) {
    return wide ? Padded<int64_t>(tensor.int64_val(), *count) : Padded<int64_t>(tensor.int_val(), *count);
  }
  if (tensor.tensor_content().size() != *count * ByteWidth(tensor.dtype())) return std::nullopt;
  std::vector<int64_t> values;
  for (ByteReader reader(tensor.tensor_content()); !reader.empty();) {
    values.push_back(wide ? static_cast<int64_t>(*reader.Fixed<uint64_t>())
                          : static_cast<int32_t>(*reader.Fixed<uint32_t>()));
  }
  return values;
}

std::optional<std::vector<std::string_view>> StringsOf(const Document& document, const tensorflow::TensorProto& tensor,
                                                       int64_t most) {
  const std::optional<size_t> count = ElementsUpTo(tensor, most);
  const TensorContent content = ContentOf(document, tensor);
  if (tensor.dtype() != tensorflow::DT_STRING || !count || content.file != nullptr) return std::nullopt;
  if (content.size == 0) return Padded<std::string_view>(tensor.string_val(), *count);

  // All the lengths come first, then all the bytes.
  ByteReader reader(content.bytes);
  std::vector<uint64_t> lengths;
  while (lengths.size() < *count) {
    const std::optional<uint64_t> length = reader.Varint();
    if (!length) return std::nullopt;
    lengths.push_back(*length);
  }
  std::vector<std::string_view> values;
  for (const uint64_t length : lengths) {
    const std::optional<std::string_view> value = reader.Bytes(length);
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  return values;
}

}  // namespace modellint
