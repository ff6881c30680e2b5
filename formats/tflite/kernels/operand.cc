#include "formats/tflite/kernels/operand.h"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "base/byte_reader.h"
#include "formats/tflite/tflite_names.h"

namespace modellint::kernels {
namespace {

int64_t NextInteger(ByteReader& reader, Type type) {
  if (type == kInt64) return static_cast<int64_t>(reader.Fixed<uint64_t>().value_or(0));
  if (type == kInt32) return static_cast<int32_t>(reader.Fixed<uint32_t>().value_or(0));
  if (type == kInt16) return static_cast<int16_t>(reader.Fixed<uint16_t>().value_or(0));
  return reader.Fixed<uint8_t>().value_or(0);
}

}  // namespace

int64_t BytesOf(Type type) {
  const TfliteType* known = FindTfliteType(type);
  return known != nullptr ? (known->bits + 7) / 8 : 0;
}

std::string TypeText(Type type) { return TfliteTypeName(type); }

std::string Types::ToString() const {
  std::vector<std::string> names;
  for (int code = 0; code <= kBfloat16; ++code) {
    if (Has(TypeWithCode(code))) names.push_back(TfliteTypeName(code));
  }
  std::ranges::sort(names);
  std::string text;
  for (size_t i = 0; i < names.size(); ++i) {
    if (i > 0) text += i + 1 < names.size() ? ", " : " or ";
    text += names[i];
  }
  return text;
}

std::string Operand::Name() const {
  // Converters join the names of all that they fuse, and the first tells enough.
  const std::string_view name = tensor != nullptr ? std::string_view(tensor->name) : "";
  const size_t end = name.find(';');
  if (name.empty()) return fmt::format("tensor {}", index);
  return fmt::format("'{}{}'", name.substr(0, end), end == std::string_view::npos ? "" : ";...");
}

std::optional<Values> ReadIntegers(const File& file, const Operand& operand, Type as) {
  constexpr int64_t kMostIntegers = 1024;
  if (!operand.is_constant()) return operand.type == as ? operand.values : std::nullopt;
  if (!operand.dims || operand.tensor->sparse || !(kIndices | kInt16 | kBool).Has(as)) return std::nullopt;
  const int64_t count = Product(*operand.dims);
  if (count < 0 || count > kMostIntegers) return std::nullopt;
  const auto size = static_cast<uint64_t>(count * BytesOf(as));
  if (size > operand.data.size) return std::nullopt;
  const Result<std::string> bytes = file.Read(operand.data.offset, size);
  if (!bytes) return std::nullopt;
  ByteReader reader(*bytes);
  Values values(static_cast<size_t>(count));
  for (int64_t& value : values) {
    value = NextInteger(reader, as);
    if (value < INT32_MIN || value > INT32_MAX) return std::nullopt;
  }
  return values;
}

}  // namespace modellint::kernels
