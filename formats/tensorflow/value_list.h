#pragma once

#include <string>

#include "model/dtype.h"
#include "model/value_scan.h"
#include "proto/tensor.pb.h"

namespace modellint {

// Scans the list that holds a TensorProto's values of this type, such as `float_val`.
ValueScan ScanValueList(DataType type, const tensorflow::TensorProto& tensor);

// The same list as the bytes of a `tensor_content`. Strings each follow their length.
std::string BytesOfValueList(DataType type, const tensorflow::TensorProto& tensor);

}  // namespace modellint
