#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "base/result.h"
#include "model/shape.h"

namespace modellint {

using KerasJson = nlohmann::json;

// Walks of a parsed config may recurse, since it is no deeper than this.
inline constexpr int kMaxKerasConfigDepth = 200;
inline constexpr uint64_t kMaxKerasConfigBytes = uint64_t{32} << 20U;

// As Python reads it, so with NaN and Infinity. Keras's wrappers of tuples become lists. The error follows "it".
Result<KerasJson> ParseKerasJson(std::string text);

// JSON's null if `object` is no object or lacks the key.
const KerasJson& MemberOf(const KerasJson& object, std::string_view key);
bool HasMember(const KerasJson& object, std::string_view key);
// Empty for what is no string.
std::string_view StringIn(const KerasJson& value);
inline std::string_view StringAt(const KerasJson& object, std::string_view key) {
  return StringIn(MemberOf(object, key));
}
// Nothing for a number so large that sums of it could overflow.
std::optional<int64_t> IntegerIn(const KerasJson& value);
// One integer, or a list of them.
std::optional<std::vector<int64_t>> IntegersIn(const KerasJson& value);
// A list of sizes and nulls.
std::optional<Shape> ShapeIn(const KerasJson& value);
// To Python.
bool IsTruthy(const KerasJson& value);
// For messages.
std::string Briefly(const KerasJson& value);

}  // namespace modellint
