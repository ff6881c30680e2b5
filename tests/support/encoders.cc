#include "tests/support/encoders.h"

#include <charconv>
#include <cstdint>
#include <memory>
#include <utility>

#include <google/protobuf/text_format.h>

#include "model/protobuf/message_types.h"
#include "model/protobuf/protobuf_compat.h"

namespace modellint {
namespace {

Result<EncodedFiles> AsOneFile(const std::string& path, const Result<std::string>& bytes) {
  if (!bytes) return bytes.error();
  return EncodedFiles{{path, *bytes}};
}

Result<EncodedFiles> EncodePlainText(const std::string& path, const std::string& text) { return AsOneFile(path, text); }

Result<EncodedFiles> EncodeEscapedBytes(const std::string& path, const std::string& text) {
  return AsOneFile(path, UnescapeBytes(text));
}

constexpr std::pair<std::string_view, Encoder> kEncoders[] = {
    {"hdf5", EncodeHdf5},
    {"safetensors", EncodeSafetensors},
    {"floats", EncodeFloats},
    {"text", EncodePlainText},
    {"bytes", EncodeEscapedBytes},
    {"tflite", EncodeTflite},
    {"bundle", EncodeBundle},
    {"v1", EncodeV1Table},
    {"with_variables", EncodeWithVariables},
};

Result<std::unique_ptr<google::protobuf::Message>> EmptyMessageOfType(const std::string& name) {
  const auto* type = FindMessageType(name);
  if (type == nullptr) return Fail("'{}' is neither an encoder nor a message type", name);
  return std::unique_ptr<google::protobuf::Message>(PrototypeOf(*type).New());
}

// `text` starts after the backslash.
Result<char> TakeEscapedByte(std::string_view& text) {
  constexpr std::string_view kLetters = "abfnrtv\\'\"";
  constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v\\'\"";
  if (text.empty()) return Fail("the text ends in a backslash");
  if (const size_t letter = kLetters.find(text.front()); letter != std::string_view::npos) {
    text.remove_prefix(1);
    return kMeanings[letter];
  }
  const bool hex = text.front() == 'x';
  const std::string_view digits = hex ? text.substr(1, 2) : text.substr(0, 3);
  uint8_t byte = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), byte, hex ? 16 : 8);
  if (error != std::errc()) return Fail("bad escape '\\{}'", text.substr(0, 3));
  text.remove_prefix(static_cast<size_t>(end - text.data()));
  return static_cast<char>(byte);
}

}  // namespace

Result<EncodedFiles> EncodeAs(std::string_view encoding, const std::string& path, const std::string& text) {
  for (const auto& [name, encode] : kEncoders) {
    if (name == encoding) return encode(path, text);
  }
  if (IsArchiveEncoding(encoding)) return EncodeArchive(encoding, path, text);
  return AsOneFile(path, TextToBinaryMessage(std::string(encoding), text));
}

Result<std::string> TextToBinaryMessage(const std::string& type, const std::string& text) {
  const auto message = EmptyMessageOfType(type);
  if (!message) return message.error();
  TextParseError error;
  if (!ParseText(text, **message, error)) return Fail("line {} of the text: {}", error.line + 1, error.message);
  return (*message)->SerializePartialAsString();
}

Result<std::string> BinaryToTextMessage(const std::string& type, const std::string& bytes) {
  const auto message = EmptyMessageOfType(type);
  if (!message) return message.error();
  std::string text;
  if (!ParseBinary(bytes, **message) || !google::protobuf::TextFormat::PrintToString(**message, &text)) {
    return Fail("the file is no {}", type);
  }
  return text;
}

Result<std::string> UnescapeBytes(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    const char c = text.front();
    text.remove_prefix(1);
    if (c == '\\') {
      const auto byte = TakeEscapedByte(text);
      if (!byte) return byte.error();
      bytes += *byte;
    } else if (c != '\n') {
      bytes += c;
    }
  }
  return bytes;
}

}  // namespace modellint
