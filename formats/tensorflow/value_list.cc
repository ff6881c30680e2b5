#include "formats/tensorflow/value_list.h"

#include <cstdint>
#include <string_view>
#include <vector>

namespace modellint {
namespace {

template <typename List>
std::string_view BytesOfList(const List& list) {
  return {reinterpret_cast<const char*>(list.data()), static_cast<size_t>(list.size()) * sizeof(*list.data())};
}

}  // namespace

ValueScan ScanValueList(DataType type, const tensorflow::TensorProto& tensor) {
  switch (type) {
    case tensorflow::DT_FLOAT:
      return ScanValues(type, BytesOfList(tensor.float_val()));
    case tensorflow::DT_DOUBLE:
      return ScanValues(type, BytesOfList(tensor.double_val()));
    case tensorflow::DT_COMPLEX64:
      return ScanValues(type, BytesOfList(tensor.scomplex_val()));
    case tensorflow::DT_COMPLEX128:
      return ScanValues(type, BytesOfList(tensor.dcomplex_val()));
    case tensorflow::DT_HALF:
    case tensorflow::DT_BFLOAT16:
      return ScanValues(type, BytesOfList(std::vector<uint16_t>(tensor.half_val().begin(), tensor.half_val().end())));
    default:
      return ScanValues(type, tensor.float8_val());
  }
}

}  // namespace modellint
