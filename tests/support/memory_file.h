#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "base/file.h"
#include "tests/support/encoders.h"

namespace modellint {

inline File FileOfBytes(std::string path, std::string bytes) {
  struct Source : ByteSource {
    std::string bytes;
    Status ReadAt(uint64_t offset, std::span<char> buffer) const override {
      bytes.copy(buffer.data(), buffer.size(), offset);
      return {};
    }
  };
  const auto source = std::make_shared<Source>();
  source->bytes = std::move(bytes);
  return {std::move(path), source, {0, source->bytes.size()}};
}

// Throws if the text cannot be encoded.
inline std::string EncodedBytes(std::string_view encoding, const std::string& text) {
  const auto files = EncodeAs(encoding, "file", text);
  if (!files) throw std::invalid_argument(files.error().message);
  return files->at("file");
}

}  // namespace modellint
