#include <bit>
#include <cstdint>
#include <map>
#include <string>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "tests/support/checkpoint_text.h"
#include "tests/support/encoders.h"

namespace modellint {
namespace {

std::string LittleEndianBytes(uint64_t bits, int width) {
  std::string bytes;
  for (int i = 0; i < width; ++i) bytes += static_cast<char>(bits >> (8 * i));
  return bytes;
}

std::string Float32Bytes(const std::string& word) {
  return LittleEndianBytes(std::bit_cast<uint32_t>(std::stof(word)), 4);
}

EncodedFiles WithHeaderLength(const std::string& path, const std::string& header, const std::string& data) {
  return {{path, LittleEndianBytes(header.size(), 8) + header + data}};
}

}  // namespace

Result<EncodedFiles> EncodeSafetensors(const std::string& path, const std::string& text) {
  if (constexpr std::string_view kRaw = "@raw\n"; text.starts_with(kRaw)) {
    const std::string rest = text.substr(kRaw.size()) + "\n";
    const Result<std::string> header = UnescapeBytes(rest.substr(0, rest.find('\n')));
    const Result<std::string> data = UnescapeBytes(rest.substr(rest.find('\n')));
    if (!header || !data) return (header ? data : header).error();
    return WithHeaderLength(path, *header, *data);
  }
  static const std::map<std::string, std::string> names = {
      {"float32", "F32"}, {"float16", "F16"}, {"bfloat16", "BF16"}, {"int64", "I64"}, {"uint8", "U8"}};
  const Result<CheckpointText> lines = ParseCheckpointText(text);
  if (!lines) return lines.error();
  std::string header;
  std::string data;
  for (const TensorLine& tensor : lines->tensors) {
    const size_t begin = data.size();
    for (const std::string& value : tensor.PaddedValues()) {
      data += tensor.dtype == tensorflow::DT_FLOAT
                  ? Float32Bytes(value)
                  : LittleEndianBytes(std::stoull(value, nullptr, 0), ByteWidth(tensor.dtype));
    }
    header +=
        fmt::format(R"({}"{}":{{"dtype":"{}","shape":[{}],"data_offsets":[{},{}]}})", header.empty() ? "" : ",",
                    tensor.name, names.at(TypeName(tensor.dtype)), fmt::join(tensor.dims, ","), begin, data.size());
  }
  return WithHeaderLength(path, "{" + header + "}", data);
}

Result<EncodedFiles> EncodeFloats(const std::string& path, const std::string& text) {
  std::string data;
  for (const std::string_view word : Split(Trim(text), ' ')) data += Float32Bytes(std::string(word));
  return EncodedFiles{{path, data}};
}

}  // namespace modellint
