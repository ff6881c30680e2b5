#include "formats/tensorflow/saved_model/saved_model_hash.h"

#include <cstdint>
#include <optional>
#include <string>

#include "base/farmhash.h"
#include "base/file.h"
#include "formats/tensorflow/graph/canonical_bytes.h"

namespace modellint {

std::optional<uint64_t> HashOfFile(const std::string& path) {
  const Result<std::string> bytes = ReadFile(path, kMaxHashedBytes);
  return bytes ? std::optional(FarmFingerprint64(*bytes)) : std::nullopt;
}

std::optional<bool> HasChecksum(const Document& saved_model, uint64_t checksum) {
  if (saved_model.file().size() > kMaxHashedBytes) return std::nullopt;
  if (!saved_model.text()) {
    Result<std::string> bytes = saved_model.file().Read(0, saved_model.file().size());
    if (!bytes) return std::nullopt;
    if (FarmFingerprint64(*bytes) == checksum) return true;
    // Python writes the same bytes as C++, but for the order of maps.
    SortMapEntries("SavedModel", *bytes);
    if (FarmFingerprint64(*bytes) == checksum) return true;
  }
  return !saved_model.has_payloads() && FarmFingerprint64(CanonicalBytes(saved_model.root())) == checksum;
}

}  // namespace modellint
