#include "formats/json/json.h"

#include <algorithm>

#include <nlohmann/json.hpp>

namespace modellint {
namespace {

// Writes numbers of the same length over Python's extra words, so that offsets hold. Fails if it nests too deeply.
Status MakeStrictJson(std::string& text, JsonDialect dialect) {
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
    } else if (c == '[' || c == '{') {
      if (++depth > kMaxJsonDepth) return Fail("nests more than {} levels deep", kMaxJsonDepth);
    } else if (c == ']' || c == '}') {
      --depth;
    } else if ((c == 'N' && text.compare(at, 3, "NaN") == 0) || (c == 'I' && text.compare(at, 8, "Infinity") == 0)) {
      const std::string_view number = c == 'N' ? "0.5" : "1.00e308";
      if (dialect == JsonDialect::kStrict)
        return Fail("is not JSON: it has Python's {} at byte {}", text.substr(at, number.size()), at + 1);
      text.replace(at, number.size(), number);
    }
  }
  return {};
}

}  // namespace

Result<Json> ParseJson(std::string text, JsonDialect dialect) {
  if (const Status made = MakeStrictJson(text, dialect); !made) return made.error();
  try {
    return Result<Json>(Json::parse(text));
  } catch (const Json::parse_error& error) {
    if (error.byte > text.size()) return Fail("is not JSON: it breaks off after {} bytes", text.size());
    return Fail("is not JSON: it goes wrong at byte {}", error.byte);
  } catch (const Json::out_of_range&) {
    return Fail("holds a number that is out of range");
  }
}

const Json& MemberOf(const Json& object, std::string_view key) {
  static const Json null;
  const auto found = object.find(key);
  return found != object.end() ? *found : null;
}

bool HasMember(const Json& object, std::string_view key) { return object.contains(key); }

std::string_view StringIn(const Json& value) {
  return value.is_string() ? std::string_view(value.get_ref<const std::string&>()) : std::string_view();
}

std::optional<int64_t> IntegerIn(const Json& value) {
  constexpr double kLargest = 1e12;
  if (!value.is_number_integer() || value.get<double>() > kLargest || value.get<double>() < -kLargest) return {};
  return value.get<int64_t>();
}

std::optional<std::vector<int64_t>> IntegersIn(const Json& value) {
  if (const std::optional<int64_t> one = IntegerIn(value)) return std::vector{*one};
  if (!value.is_array()) return std::nullopt;
  std::vector<int64_t> numbers;
  for (const Json& item : value) {
    const std::optional<int64_t> number = IntegerIn(item);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

std::optional<Shape> ShapeIn(const Json& value) {
  constexpr size_t kHighestRank = 254;
  if (!value.is_array() || value.size() > kHighestRank) return std::nullopt;
  std::vector<int64_t> dims;
  for (const Json& item : value) {
    const int64_t size = IntegerIn(item).value_or(Shape::kUnknown);
    if (size < 0 && !item.is_null()) return std::nullopt;
    dims.push_back(size);
  }
  return Shape(std::move(dims));
}

bool IsTruthy(const Json& value) {
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_number()) return value.get<double>() != 0;
  return value.is_string() ? !StringIn(value).empty() : !value.empty();
}

std::string Briefly(const Json& value) {
  constexpr size_t kLongest = 40;
  const std::string text = value.dump(-1, ' ', true, Json::error_handler_t::replace);
  return text.size() <= kLongest ? text : fmt::format("{:.{}}...", text, kLongest);
}

}  // namespace modellint
