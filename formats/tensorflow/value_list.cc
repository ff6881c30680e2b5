#include "formats/tensorflow/value_list.h"

#include <string_view>

#include <fmt/core.h>

namespace modellint {
namespace {

template <typename List>
std::string_view BytesOfList(const List& list) {
  return {reinterpret_cast<const char*>(list.data()), static_cast<size_t>(list.size()) * sizeof(*list.data())};
}

// The types of fewer than 32 bits are listed as int32.
std::string NarrowedList(const google::protobuf::RepeatedField<int32_t>& list, DataType type) {
  const std::string_view wide = BytesOfList(list);
  std::string bytes;
  for (size_t at = 0; at < wide.size(); at += sizeof(int32_t)) bytes += wide.substr(at, ByteWidth(type));
  return bytes;
}

// `made` holds the bytes where the list does not have them as they are.
std::string_view ValueListBytes(DataType type, const tensorflow::TensorProto& tensor, std::string& made) {
  switch (type) {
    case tensorflow::DT_FLOAT:
      return BytesOfList(tensor.float_val());
    case tensorflow::DT_DOUBLE:
      return BytesOfList(tensor.double_val());
    case tensorflow::DT_COMPLEX64:
      return BytesOfList(tensor.scomplex_val());
    case tensorflow::DT_COMPLEX128:
      return BytesOfList(tensor.dcomplex_val());
    case tensorflow::DT_INT64:
      return BytesOfList(tensor.int64_val());
    case tensorflow::DT_UINT32:
      return BytesOfList(tensor.uint32_val());
    case tensorflow::DT_UINT64:
      return BytesOfList(tensor.uint64_val());
    case tensorflow::DT_BOOL:
      return BytesOfList(tensor.bool_val());
    case tensorflow::DT_HALF:
    case tensorflow::DT_BFLOAT16:
      return made = NarrowedList(tensor.half_val(), type);
    case tensorflow::DT_STRING:
      for (const std::string& text : tensor.string_val()) made += fmt::format("{}:{}", text.size(), text);
      return made;
    default:
      if (IsFloatType(type)) return tensor.float8_val();
      return made = NarrowedList(tensor.int_val(), type);
  }
}

}  // namespace

ValueScan ScanValueList(DataType type, const tensorflow::TensorProto& tensor) {
  std::string made;
  return ScanValues(type, ValueListBytes(type, tensor, made));
}

std::string BytesOfValueList(DataType type, const tensorflow::TensorProto& tensor) {
  std::string made;
  return std::string(ValueListBytes(type, tensor, made));
}

}  // namespace modellint
