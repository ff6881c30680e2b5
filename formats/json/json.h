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

using Json = nlohmann::json;

// Walks of parsed JSON may recurse, since it is no deeper than this.
inline constexpr int kMaxJsonDepth = 200;
inline constexpr uint64_t kMaxJsonBytes = uint64_t{32} << 20U;

enum class JsonDialect {
  kStrict,
  kPython,  // With NaN and Infinity, which become numbers.
};

// The error follows "it".
Result<Json> ParseJson(std::string text, JsonDialect dialect);

// JSON's null if `object` is no object or lacks the key.
const Json& MemberOf(const Json& object, std::string_view key);
bool HasMember(const Json& object, std::string_view key);
// Empty for what is no string.
std::string_view StringIn(const Json& value);
inline std::string_view StringAt(const Json& object, std::string_view key) { return StringIn(MemberOf(object, key)); }
// Nothing for a number so large that sums of it could overflow.
std::optional<int64_t> IntegerIn(const Json& value);
// One integer, or a list of them.
std::optional<std::vector<int64_t>> IntegersIn(const Json& value);
// A list of sizes and nulls.
std::optional<Shape> ShapeIn(const Json& value);
// To Python.
bool IsTruthy(const Json& value);
// For messages.
std::string Briefly(const Json& value);

}  // namespace modellint
