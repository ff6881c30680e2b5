#pragma once

#include "model/dtype.h"

// Floating types that TensorFlow has no number for. They have names, but are no IsDefinedType.
namespace modellint {

inline constexpr auto kFloat6E2m3 = static_cast<DataType>(1002);
inline constexpr auto kFloat6E3m2 = static_cast<DataType>(1003);
inline constexpr auto kFloat8E8m0 = static_cast<DataType>(1004);

}  // namespace modellint
