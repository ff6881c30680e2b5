#include "formats/keras/config/json.h"

#include <algorithm>

#include <nlohmann/json.hpp>

namespace modellint {
namespace {

// Writes numbers of the same length over Python's extra words, so that offsets hold. False if it nests too deeply.
bool MakeStrictJson(std::string& text) {
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
    } else if (c == '[' || c == '{') {
      if (++depth > kMaxKerasConfigDepth) return false;
    } else if (c == ']' || c == '}') {
      --depth;
    } else if (c == 'N' && text.compare(at, 3, "NaN") == 0) {
      text.replace(at, 3, "0.5");
    } else if (c == 'I' && text.compare(at, 8, "Infinity") == 0) {
      text.replace(at, 8, "1.00e308");
    }
  }
  return true;
}

void UnwrapTuples(KerasJson& value) {
  const std::string_view name = StringAt(value, "class_name");
  if (name == "__tuple__" || name == "TensorShape") {
    const KerasJson& config = MemberOf(value, "config");
    const KerasJson& items = config.is_array() ? config : MemberOf(config.is_object() ? config : value, config.is_object() ? "value" : "items");
    if (items.is_array()) value = KerasJson(items);
  }
  if (!value.is_structured()) return;
  for (KerasJson& part : value) UnwrapTuples(part);
}

}  // namespace

Result<KerasJson> ParseKerasJson(std::string text) {
  if (!MakeStrictJson(text)) return Fail("nests more than {} levels deep", kMaxKerasConfigDepth);
  try {
    KerasJson value = KerasJson::parse(text);
    UnwrapTuples(value);
    return Result<KerasJson>(std::move(value));
  } catch (const KerasJson::parse_error& error) {
    if (error.byte > text.size()) return Fail("is not JSON: it breaks off after {} bytes", text.size());
    return Fail("is not JSON: it goes wrong at byte {}", error.byte);
  } catch (const KerasJson::out_of_range&) {
    return Fail("holds a number that is out of range");
  }
}

const KerasJson& MemberOf(const KerasJson& object, std::string_view key) {
  static const KerasJson null;
  const auto found = object.find(key);
  return found != object.end() ? *found : null;
}

bool HasMember(const KerasJson& object, std::string_view key) { return object.contains(key); }

std::string_view StringIn(const KerasJson& value) {
  return value.is_string() ? std::string_view(value.get_ref<const std::string&>()) : std::string_view();
}

std::optional<int64_t> IntegerIn(const KerasJson& value) {
  constexpr double kLargest = 1e12;
  if (!value.is_number_integer() || value.get<double>() > kLargest || value.get<double>() < -kLargest) return {};
  return value.get<int64_t>();
}

std::optional<std::vector<int64_t>> IntegersIn(const KerasJson& value) {
  if (const std::optional<int64_t> one = IntegerIn(value)) return std::vector{*one};
  if (!value.is_array()) return std::nullopt;
  std::vector<int64_t> numbers;
  for (const KerasJson& item : value) {
    const std::optional<int64_t> number = IntegerIn(item);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

std::optional<Shape> ShapeIn(const KerasJson& value) {
  constexpr size_t kHighestRank = 254;
  if (!value.is_array() || value.size() > kHighestRank) return std::nullopt;
  std::vector<int64_t> dims;
  for (const KerasJson& item : value) {
    const int64_t size = IntegerIn(item).value_or(Shape::kUnknown);
    if (size < 0 && !item.is_null()) return std::nullopt;
    dims.push_back(size);
  }
  return Shape(std::move(dims));
}

bool IsTruthy(const KerasJson& value) {
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_number()) return value.get<double>() != 0;
  return value.is_string() ? !StringIn(value).empty() : !value.empty();
}

std::string Briefly(const KerasJson& value) {
  constexpr size_t kLongest = 40;
  const std::string text = value.dump(-1, ' ', true, KerasJson::error_handler_t::replace);
  return text.size() <= kLongest ? text : text.substr(0, kLongest) + "...";
}

}  // namespace modellint
