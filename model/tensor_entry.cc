#include "model/tensor_entry.h"

namespace modellint {

TensorRole RoleByType(DataType dtype, const Shape& shape) {
  const bool is_integer = dtype == tensorflow::DT_INT32 || dtype == tensorflow::DT_INT64 ||
                          dtype == tensorflow::DT_UINT32 || dtype == tensorflow::DT_UINT64;
  // A random generator's state is two or three integers.
  const bool is_counter = is_integer && shape.Elements() <= 3;
  const bool is_object =
      dtype == tensorflow::DT_STRING || dtype == tensorflow::DT_VARIANT || dtype == tensorflow::DT_RESOURCE;
  return is_counter || is_object ? TensorRole::kOther : TensorRole::kParameter;
}

TensorRole RoleOfConstant(DataType dtype) {
  return dtype == tensorflow::DT_BOOL ? TensorRole::kOther : RoleByType(dtype, Shape::Scalar());
}

}  // namespace modellint
